// The proxy suite's time on the reference proxy, and that proxy's connections a second against
// sandbox-runtime's. Run as "bench_proxy --load PORT USER:PASSWORD", it is the load inside the test network.

#include <netinet/in.h>
#include <sys/socket.h>

#include <atomic>
#include <format>
#include <print>
#include <thread>

#include "oracle/encoding.hpp"
#include "oracle/error.hpp"
#include "targets/proxy/network.hpp"
#include "targets/proxy/proxy_process.hpp"
#include "tests/proxy/findings.hpp"

namespace guardfuzz::testing {
namespace {

constexpr std::uint16_t server_port = 9000;
constexpr int clients = 8;
constexpr Seconds warm_up{2};
constexpr Seconds measured{3};

sockaddr ipv4_endpoint(std::uint32_t address, std::uint16_t port) {
  return std::bit_cast<sockaddr>(sockaddr_in{AF_INET, htons(port), {htonl(address)}});
}

// Every message here is one small packet.
std::string round_trip(const Descriptor& socket, std::string_view message) {
  if (!message.empty()) ::send(socket.get(), message.data(), message.size(), MSG_NOSIGNAL);
  std::array<char, 1024> block{};
  return {block.data(),
          static_cast<std::size_t>(std::max(0L, ::recv(socket.get(), block.data(), block.size(), 0)))};
}

[[noreturn]] void generate_load(std::uint16_t port, const std::string& login) {
  const Descriptor server(::socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr anywhere = ipv4_endpoint(INADDR_ANY, server_port);
  checked(::bind(server.get(), &anywhere, sizeof anywhere), "bind");
  checked(::listen(server.get(), SOMAXCONN), "listen");
  const std::string connect = std::format(
      "CONNECT example.test:{0} HTTP/1.1\r\nHost: example.test:{0}\r\nProxy-Authorization: Basic {1}\r\n\r\n",
      server_port, base64_encode(login));
  std::atomic<long> done = 0;
  std::vector<std::jthread> threads;
  for (int i = 0; i < clients; ++i) {
    threads.emplace_back([&] {
      while (true) {
        const Descriptor peer(::accept(server.get(), nullptr, nullptr));
        // A reset at the end leaves the proxy no TIME_WAIT sockets to use up its ports.
        const linger abrupt{1, 0};
        ::setsockopt(peer.get(), SOL_SOCKET, SO_LINGER, &abrupt, sizeof abrupt);
        if (round_trip(peer, "") == "ping") round_trip(peer, "pong");
      }
    });
    threads.emplace_back([&] {
      const sockaddr proxy = ipv4_endpoint(INADDR_LOOPBACK, port);
      while (true) {
        const Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
        checked(::connect(socket.get(), &proxy, sizeof proxy), "connect");
        std::string answer = round_trip(socket, connect);
        if (answer.contains(" 200 ")) answer = round_trip(socket, "ping");
        if (answer != "pong") {
          std::print(stderr, "It answered: {}", answer);
          std::_Exit(1);
        }
        ++done;
      }
    });
  }
  std::this_thread::sleep_for(warm_up);
  const long before = done;
  std::this_thread::sleep_for(measured);
  std::print("{}\n", static_cast<double>(done - before) / measured.count());
  std::fflush(stdout);
  std::_Exit(0);
}

double connections_per_second(const Strings& proxy_command) {
  const fs::path self = fs::read_symlink("/proc/self/exe");
  GuardCommand command{.argv = proxy_command, .sandbox = {.exposed = {self}}};
  locate_installation(command);
  const auto network = make_test_network(command.sandbox);
  const Json settings =
      Json::parse(R"({"sandbox": {"network": {"allowedDomains": ["example.test"], "deniedDomains": []}}})");
  ProxyProcess proxy(*network, command, settings, nullptr, 3128);
  if (const auto failure = proxy.await_port(Seconds(60))) throw Error("no proxy: {}", failure->process);
  const ProxyAccess& access = proxy.access();
  const Launch load =
      network->launch({self, "--load", std::to_string(access.port), access.username + ":" + access.password});
  const Observation seen = observe(*network->start(load), {});
  if (seen.out.empty()) {
    proxy.attend(Seconds(1));
    throw Error("a connection through {} failed. {} {}", proxy_command.front(), seen.err, proxy.obituary());
  }
  return std::stod(seen.out);
}

void time_suite(const char* options) {
  const auto start = std::chrono::steady_clock::now();
  const Json report = proxy_report(options, reference_proxy());
  std::print("{:<24} {:>6} cases, {} findings, {:.1f} s\n", options, report["cases"].size(),
             report["findings"].size(), Seconds(std::chrono::steady_clock::now() - start).count());
}

}  // namespace
}  // namespace guardfuzz::testing

int main(int argc, char** argv) {
  using namespace guardfuzz::testing;
  guardfuzz::serve_if_sandbox_agent(argc, argv);
  if (argc == 4) generate_load(static_cast<std::uint16_t>(std::stoi(argv[2])), argv[3]);
  time_suite("--supports connect,http");
  time_suite("--supports all");
  const double ours = connections_per_second(reference_proxy());
  const double theirs = connections_per_second(sandbox_runtime_proxy());
  std::print("connections a second: reference {:.0f}, sandbox-runtime {:.0f}, ratio {:.1f}\n", ours, theirs,
             ours / theirs);
}
