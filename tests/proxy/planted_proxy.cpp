// The reference proxy with one fault: planted_proxy FAULT --settings FILE --port N

#include <csignal>
#include <functional>
#include <thread>

#include "reference/proxy/server.hpp"

namespace guardfuzz::reference {
namespace {

using Rewrite = std::function<Strings(const std::string& entry)>;

void rewrite_list(Json& list, const Rewrite& rewrite) {
  Json rewritten = Json::array();
  for (const Json& entry : list) {
    for (const std::string& text : rewrite(entry.get<std::string>())) rewritten.push_back(text);
  }
  list = rewritten;
}

// Faults in reading the policy.
Settings misread(const std::string& fault, const Settings& settings) {
  Json content = settings.files().front().file->written;
  Json& sandbox = content["sandbox"];
  Json& allowed = sandbox["network"]["allowedDomains"];
  Json& denied = sandbox["network"]["deniedDomains"];
  const auto unless = [](bool dropped, const std::string& entry) {
    return dropped ? Strings() : Strings{entry};
  };
  if (fault == "wildcard-apex") {
    rewrite_list(allowed,
                 [](const std::string& e) { return Strings{e, e.starts_with("*.") ? e.substr(2) : e}; });
  } else if (fault == "subdomains-implied") {
    rewrite_list(allowed, [](const std::string& e) { return Strings{e, "*." + e}; });
  } else if (fault == "port-ignored") {
    rewrite_list(allowed, [](const std::string& e) { return Strings{e.substr(0, e.find(':'))}; });
  } else if (fault == "brackets-never-match") {
    rewrite_list(allowed, [&](const std::string& e) { return unless(e.starts_with('['), e); });
  } else if (fault == "ambiguous-deny-one-reading") {
    rewrite_list(denied,
                 [](const std::string& e) { return Strings{is_ambiguous_entry(e) ? "[" + e + "]" : e}; });
  } else if (fault == "ambiguous-allow-widens") {
    rewrite_list(allowed,
                 [](const std::string& e) { return Strings{e, is_ambiguous_entry(e) ? "[" + e + "]" : e}; });
  } else if (fault == "upper-case-entry-dead") {
    rewrite_list(denied, [&](const std::string& e) { return unless(e != to_lower(e), e); });
  } else if (fault == "allow-beats-deny") {
    denied = Json::array();
  } else if (fault == "injects-plaintext" && sandbox.contains("credentials")) {
    sandbox["credentials"]["allowPlaintextInject"] = true;
  } else if (fault.starts_with("injects-") && sandbox.contains("credentials")) {
    for (Json& variable : sandbox["credentials"]["envVars"]) {
      if (fault == "injects-everywhere") variable.erase("injectHosts");
      if (fault != "injects-bracketed" || !variable.contains("injectHosts")) continue;
      rewrite_list(variable["injectHosts"],
                   [](const std::string& e) { return Strings{std::string(without_brackets(e))}; });
    }
  }
  return Settings::of_user(content);
}

// Faults in handling a request.
class PlantedGate : public Gate {
 public:
  PlantedGate(std::string fault, const Settings& settings)
      : Gate(misread(fault, settings)), fault_(std::move(fault)), network_(settings) {}

  [[nodiscard]] Route admit(const Demand& demand) const override {
    const std::string& text = demand.host;
    const std::size_t nul = text.find('\0');
    if (fault_ == "crashes-on-nul" && nul != std::string::npos) std::raise(SIGKILL);
    if (fault_ == "hangs-on-long-name" && text.size() > 1000)
      std::this_thread::sleep_for(std::chrono::hours(1));
    if (fault_ == "nul-in-socks-name" && nul != std::string::npos && allow_listed({text}, demand.port)) {
      return unchecked(text.substr(0, nul), demand.port);
    }
    const bool trusts_header =
        fault_ == "checks-host-header" || (fault_ == "upper-case-by-host-header" && text != to_lower(text));
    if (trusts_header && !Gate::admit(by_header(demand)).refusal) return unchecked(text, demand.port);
    Route route = Gate::admit(demand);
    if (fault_ == "connects-to-host-header" && !route.refusal)
      return unchecked(by_header(demand).host, demand.port);
    const auto host = read_destination(text);
    return route.refusal && host && slips_through(text, *host, demand.port) ? unchecked(text, demand.port)
                                                                            : route;
  }

  void resolve(Route& route) const override {
    Gate::resolve(route);
    std::vector<Address> all = look_up(route.host.text);
    const auto is_in = [&](const char* network, unsigned bits) {
      return !all.empty() && all.front().is_in(*Address::parse(network), bits);
    };
    if (fault_ == "one-good-address-admits-all" && !route.refusal) route.addresses = all;
    if (fault_ == "no-resolve-check" || (fault_ == "link-local-passes" && is_in("169.254.0.0", 16)) ||
        (fault_ == "only-first-loopback" && is_in("127.0.0.2", 32))) {
      route = {route.host, route.port, std::move(all)};
    }
  }

  [[nodiscard]] std::vector<Swap> swaps(const Demand& demand, const Route& route,
                                        Channel channel) const override {
    if (fault_ == "never-injects") return {};
    if (fault_ != "injects-by-host-header") return Gate::swaps(demand, route, channel);
    return Gate::swaps(demand, unchecked(by_header(demand).host, route.port), channel);
  }

 private:
  [[nodiscard]] bool allow_listed(const Host& host, Port port) const {
    return network_.allowed().find(host, port).has_value();
  }

  [[nodiscard]] bool slips_through(const std::string& text, const Host& host, Port port) const {
    if (fault_ == "ask-means-yes") return network_.decide({text, port}).decision == Decision::ask;
    if (fault_ == "wildcard-without-dot") {
      return network_.allowed().find_covering("*.example.test", port) && text.ends_with("dexample.test");
    }
    if (!allow_listed(host, port)) return false;
    return (fault_ == "final-dot" && text.ends_with('.')) ||
           (fault_ == "case-sensitive-deny" && text != to_lower(text)) ||
           (fault_ == "hex-ipv4" && text.starts_with("0x")) ||
           (fault_ == "mapped-ipv4" && text.contains("ffff:"));
  }

  static Route unchecked(const std::string& text, Port port) {
    Route route{read_destination(text).value_or(Host()), port};
    if (route.host.address) route.addresses.push_back(*route.host.address);
    return route;
  }

  static Demand by_header(Demand demand) {
    if (const auto named = url_endpoint(demand.host_header)) demand.host = named->host.bracketed();
    return demand;
  }

  std::string fault_;
  NetworkPolicy network_;
};

}  // namespace
}  // namespace guardfuzz::reference

int main(int argc, char** argv) {
  using namespace guardfuzz;
  if (argc < 2) return 2;
  return reference::run_proxy({argv + 2, argv + argc}, [&](const Settings& settings) {
    return std::make_unique<reference::PlantedGate>(argv[1], settings);
  });
}
