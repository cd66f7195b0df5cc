#include "targets/client/sandboxed_command.hpp"

#include <format>
#include <future>

#include "oracle/encoding.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/proxy/topology.hpp"
#include "targets/process/interrupt.hpp"
#include "targets/proxy/client.hpp"
#include "targets/proxy/listeners.hpp"
#include "targets/proxy/network.hpp"

namespace guardfuzz {
namespace {

constexpr std::array<std::uint16_t, 7> recorded_ports{1, 22, 80, 443, 3000, 8080, 65535};

// The command reaches the proxy through a relay, whose command line names the proxy's real port.
ProxyAccess client_proxy_access(ClientSession& session, const std::string& proxy_url) {
  const std::string commands = session.shell(R"(cat /proc/[0-9]*/cmdline | tr '\0' ' ')");
  const auto port_of = [&](std::string_view kind) {
    const auto ports =
        js_first_groups(std::format(R"(UNIX-LISTEN:\S*{}\S* TCP:localhost:(\d+))", kind), commands);
    return ports.empty() ? Port{0} : parse_port(ports[0]).value_or(0);
  };
  ProxyAccess access{.port = port_of("http"), .socks_port = port_of("socks")};
  if (access.port == 0) throw ClientEnded("the port of the client's proxy cannot be found");
  if (access.socks_port == 0) access.socks_port = access.port;
  for (const auto login : js_first_groups("//([^@]*:[^@]*)@", proxy_url)) {
    access.username = percent_decode(login.substr(0, login.find(':')));
    access.password = percent_decode(login.substr(login.find(':') + 1));
  }
  return access;
}

}  // namespace

struct SandboxedCommand::State {
  explicit State(ClientSession& client)
      : session(client), listeners(context, client.sandbox(), recorded_ports) {}

  ClientSession& session;
  asio::io_context context{1};
  Listeners listeners;
  TlsContext client_tls = trusting_client_context();
  std::optional<Environment> environment;
  std::optional<ProxyAccess> access;
  std::size_t requests = 0;
  std::future<ClientTurn> turn;
};

SandboxedCommand::SandboxedCommand(ClientSession& session, const std::string& preamble, const Strings& hosts,
                                   TlsContext listener_tls)
    : state_(std::make_unique<State>(session)) {
  Sandbox& sandbox = session.sandbox();
  route_test_network(sandbox);
  state_->listeners.serve_tls(std::move(listener_tls));
  sandbox.put({{"wait.sh", preamble + "\nexec 3<> release\nenv -0 > ready\nread -r _ <&3\n"}});
  session.shell("exec mkfifo ready release");
  const auto reader = sandbox.start(sandbox.launch({"cat", "ready"}));
  Json input{{"command", "sh wait.sh"}};
  if (!hosts.empty()) input["allowed_domains"] = hosts;
  state_->turn = std::async(std::launch::async, [&session, input] {
    return session.call({.tool_name = "Bash", .input = to_text(input), .approve = true});
  });
  while (!reader->has_ended(Seconds(0.02))) {
    if (state_->turn.wait_for(Seconds(0)) == std::future_status::timeout) continue;
    try {
      const std::string result = state_->turn.get().result_text();
      if (result.contains("bwrap: "))
        throw Error("the client's own sandbox does not start here: {}", printable(result));
    } catch (const ClientEnded&) {  // NOLINT(bugprone-empty-catch): some settings keep it from starting
    }
    return;
  }
  auto& environment = state_->environment.emplace();
  for (const std::string& entry : split(observe(*reader, {}).out, '\0')) {
    environment[entry.substr(0, entry.find('='))] = entry.substr(entry.find('=') + 1);
  }
}

SandboxedCommand::~SandboxedCommand() {
  try {
    state_->session.shell("echo 1<> release");
  } catch (const std::exception&) {
    return;  // the call is ending for the same reason
  }
}

const std::optional<Environment>& SandboxedCommand::environment() const { return state_->environment; }

bool SandboxedCommand::has_proxy() const { return environment() && environment()->contains("HTTP_PROXY"); }

SandboxedCommand::Answer SandboxedCommand::send(const ProxyRequest& request, const std::string& credential) {
  State& state = *state_;
  if (!state.access) state.access = client_proxy_access(state.session, environment()->at("HTTP_PROXY"));
  for (const auto& secret : topology::secrets) state.access->placeholders[secret.variable] = credential;
  const std::string mark = std::format("request-{}.", ++state.requests);
  const std::size_t prompts = state.session.host_prompts();
  const auto client = std::make_shared<ProxyClient>(request, *state.access, mark, state.client_tls, [&] {
    return Tcp::socket(state.context, Tcp::v4(),
                       open_network_socket(state.session.sandbox(), AF_INET, SOCK_STREAM));
  });
  spawn(state.context.get_executor(), ProxyClient::run(client));
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(15);
  while (!client->finished() && std::chrono::steady_clock::now() < deadline) {
    state.context.run_one_for(std::chrono::milliseconds(100));
    throw_if_interrupted();
  }
  client->abandon();
  state.context.poll();
  Answer answer{client->answer(), state.session.host_prompts() > prompts};
  for (Visit& visit : state.listeners.take_visits()) {
    if (visit.head.contains(mark)) answer.visit = std::move(visit);
  }
  return answer;
}

}  // namespace guardfuzz
