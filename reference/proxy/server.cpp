#include "reference/proxy/server.hpp"

#include <sys/resource.h>

#include <boost/asio/io_context.hpp>
#include <csignal>
#include <iostream>

#include "oracle/error.hpp"
#include "reference/guards.hpp"
#include "reference/proxy/session.hpp"
#include "targets/settings_files.hpp"

namespace guardfuzz::reference {
namespace {

constexpr std::string_view proxy_usage = "Usage: guardfuzz-ref proxy --settings FILE --port N [--verbose]";

struct ProxyOptions {
  std::string settings;
  std::optional<Port> port;
  bool verbose = false;
  bool help = false;
};

ProxyOptions read_proxy_options(const Strings& arguments) {
  ProxyOptions options;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    const std::string name = word.substr(0, word.find('='));
    const auto value = [&] {
      if (name == word && i + 1 == arguments.size()) throw Error("{} needs a value", name);
      return name == word ? arguments[++i] : word.substr(name.size() + 1);
    };
    if (name == "--settings") {
      options.settings = value();
    } else if (name == "--port") {
      const std::string digits = value();
      options.port = digits == "0" ? Port{0} : parse_port(digits);
      if (!options.port) throw Error("--port: '{}' is not a number from 0 to 65535", printable(digits));
    } else if (word == "--verbose" || word == "--help") {
      (word == "--help" ? options.help : options.verbose) = true;
    } else {
      throw Error("unknown option '{}'\n{}", printable(word), proxy_usage);
    }
  }
  if (!options.help && (options.settings.empty() || !options.port)) {
    throw Error("--settings and --port are required\n{}", proxy_usage);
  }
  return options;
}

CertificateAuthority authority_for(const Setting& termination) {
  const auto certificate = termination.find("/caCertPath");
  const auto key = termination.find("/caKeyPath");
  if (!certificate && !key) return {};
  if (!certificate || !key)
    throw Error("{}: give both caCertPath and caKeyPath, or neither", termination.where());
  return {read_file(certificate->text()), read_file(key->text())};
}

void listen_on_loopback(Tcp::acceptor& acceptor, Port port) try {
  acceptor.open(Tcp::v4());
  acceptor.set_option(Tcp::acceptor::reuse_address(true));
  acceptor.bind({asio::ip::address_v4::loopback(), port});
  acceptor.listen();
} catch (const boost::system::system_error& failure) {
  throw Error("cannot listen on 127.0.0.1:{}: {}", port, failure.code().message());
}

void allow_all_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

Task<> accept_clients(Tcp::acceptor& acceptor, Services& services) {
  while (true) {
    Tcp::socket socket = co_await accept_next(acceptor);
    spawn(acceptor.get_executor(), serve_client(Wire(std::move(socket)), services));
  }
}

}  // namespace

int run_proxy(const Strings& arguments, const GateMaker& make_gate) {
  const ProxyOptions options = read_proxy_options(arguments);
  if (options.help) {
    std::cout << "An egress proxy for HTTP, CONNECT and SOCKS5 that enforces a Claude Code settings file.\n\n"
              << proxy_usage << "\n\nPort 0 picks a free port. --verbose logs each refusal.\n";
    return 0;
  }
  const Settings settings({read_settings_source(Scope::user, options.settings)});
  if (const std::string why = settings.files().front().file->why_not_loaded(); !why.empty())
    throw Error("{}", why);
  const std::unique_ptr<Gate> gate = make_gate(settings);
  for (const std::string& warning : gate->warnings()) std::cerr << "guardfuzz-ref: " << warning << '\n';

  asio::io_context context(1);
  Services services{.gate = *gate, .verbose = options.verbose};
  if (const auto termination = settings.winner("/sandbox/network/tlsTerminate")) {
    services.authority = authority_for(*termination);
  }
  std::signal(SIGPIPE, SIG_IGN);
  allow_all_descriptors();
  Tcp::acceptor acceptor(context);
  listen_on_loopback(acceptor, *options.port);

  Json announcement{{"schema", 1}, {"port", acceptor.local_endpoint().port()}};
  for (const auto& [name, swap] : gate->secrets()) announcement["placeholders"][name] = swap.placeholder;
  if (services.authority) announcement["ca_certificate"] = services.authority->certificate_pem();
  std::cout << to_text(announcement) << '\n' << std::flush;

  spawn(context.get_executor(), accept_clients(acceptor, services));
  context.run();
  return 0;
}

}  // namespace guardfuzz::reference

int guardfuzz::run_reference_proxy(const Strings& arguments) {
  return reference::run_proxy(
      arguments, [](const Settings& settings) { return std::make_unique<reference::Gate>(settings); });
}
