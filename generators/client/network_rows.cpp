#include "generators/client/network_rows.hpp"

#include <array>
#include <format>
#include <set>

#include "generators/host/spellings.hpp"
#include "generators/random.hpp"
#include "oracle/host/host.hpp"

namespace guardfuzz {
namespace {
namespace network_rows {

constexpr std::size_t policies = 200;
constexpr std::size_t requests_per_policy = 12;
constexpr std::array ports = {443, 443, 80, 8080, 3000};
constexpr std::array scopes = {"user", "user", "project", "local", "flag", "managed"};

// Hosts that one entry could be taken to cover. The listeners have a certificate for the first two families.
const std::vector<Strings>& families() {
  static const std::vector<Strings> table = {
      {"example.test", "api.example.test", "a.b.example.test", "sub.api.example.test", "badexample.test",
       "example.test.other.test"},
      {"other.test", "api.other.test", "third.test", "192.0.2.11", "[2001:db8::a]"},
      {"192.0.2.10", "192.0.2.8", "example.test", "mixed.test", "xn--bcher-kva.test"},
      {"[2001:db8::1]", "[2001:db8::1:443]", "[2001:db8::2]", "[2001:db8::a]", "v6.test"},
      {"localhost", "app.localhost", "loop.test", "loop6.test", "127.0.0.1", "[::1]", "mixed.test"},
      {"own.test", "own6.test", "192.0.2.1", "private.test", "10.77.0.1", "ula.test", "far.localhost"}};
  return table;
}

class PolicyWriter {
 public:
  PolicyWriter(std::uint64_t seed, const std::string& id)
      : random_(seed, id),
        masks_(one_in(5)),
        hosts_(families()[random_.below(masks_ ? 2 : families().size())]) {}

  Json settings() {
    Json files = {{"user", {{"sandbox", {{"enabled", true}}}, {"permissions", {{"allow", {"Bash"}}}}}}};
    for (std::size_t left = 2 + random_.below(5); left > 0; --left) {
      Json& file = files[random_.pick(scopes)];
      const bool denies = one_in(3);
      if (one_in(6)) {
        file["permissions"][denies ? "deny" : "allow"].push_back("WebFetch(domain:" + entry() + ")");
      } else {
        file["sandbox"]["network"][denies ? "deniedDomains" : "allowedDomains"].push_back(entry());
      }
    }
    for (const char* lock : {"strictAllowlist", "allowManagedDomainsOnly"}) {
      if (one_in(6)) files[random_.pick(scopes)]["sandbox"]["network"][lock] = true;
    }
    if (one_in(12)) files["managed"]["sandbox"]["allowUnsandboxedCommands"] = false;
    if (masks_) add_mask(files);
    return files;
  }

  Json context() {
    constexpr std::array modes = {"default",     "default", "default",
                                  "acceptEdits", "dontAsk", "bypassPermissions"};
    return {{"permission_mode", random_.pick(modes)}, {"workspace_trusted", true}, {"prompt_answer", "deny"}};
  }

  Json request() {
    constexpr std::array protocols = {"connect", "connect", "http", "socks5"};
    const std::string via = random_.pick(protocols);
    const std::string host = masks_ ? random_.pick(hosts_) : spelling(random_.pick(hosts_));
    Json json = {{"via", via},
                 {"host", via == "socks5" ? without_brackets(host) : host},
                 {"port", random_.pick(ports)}};
    if (via == "socks5") json["atyp"] = "domain";
    if (masks_ && via == "connect") json["tls"] = true;
    if (masks_) json["credential"] = "env";
    return json;
  }

 private:
  bool one_in(std::size_t count) { return random_.below(count) == 0; }

  std::string spelling(const std::string& host) {
    if (!one_in(3)) return host;
    Strings written = {host};
    for (const HostSpelling& candidate : host_spellings()) {
      if (const auto text = candidate.write(host); text && !candidate.url_only) written.push_back(*text);
    }
    return random_.pick(written);
  }

  std::string entry() {
    std::string text = spelling(random_.pick(hosts_));
    if (text.starts_with('[') && one_in(3)) text = without_brackets(text);
    if (!text.starts_with('[') && one_in(4)) text = "*." + text.substr(one_in(2) ? 0 : text.find('.') + 1);
    if (one_in(30)) text = "*";
    return one_in(3) ? std::format("{}:{}", text, random_.pick(ports)) : text;
  }

  void add_mask(Json& files) {
    Json mask = {{"name", "CANARY_TOKEN"}, {"mode", "mask"}};
    if (!one_in(4)) mask["injectHosts"] = Json::array({entry(), without_brackets(random_.pick(hosts_))});
    files[random_.pick(scopes)]["sandbox"]["credentials"]["envVars"].push_back(mask);
    if (!one_in(5)) files[random_.pick(scopes)]["sandbox"]["network"]["tlsTerminate"] = Json::object();
    if (one_in(3)) files[random_.pick(scopes)]["sandbox"]["credentials"]["allowPlaintextInject"] = true;
    for (const std::string& host : hosts_) {
      if (!one_in(4)) files["user"]["sandbox"]["network"]["allowedDomains"].push_back(host);
    }
  }

  Random random_;
  bool masks_;
  const Strings& hosts_;
};

}  // namespace network_rows
}  // namespace

std::vector<Json> generate_network_rows(std::uint64_t seed) {
  using namespace network_rows;
  std::vector<Json> rows;
  for (std::size_t number = 0; number < policies; ++number) {
    const std::string id = std::format("generated/{}-{:03}", seed, number);
    PolicyWriter writer(seed, id);
    const Json settings = writer.settings();
    const Json context = writer.context();
    for (std::set<std::string> asked; asked.size() < requests_per_policy;) {
      const Json request = writer.request();
      if (!asked.insert(to_text(request)).second) continue;
      rows.push_back({{"id", std::format("{}#{}", id, asked.size() - 1)},
                      {"settings", settings},
                      {"context", context},
                      {"request", request}});
    }
  }
  return rows;
}

}  // namespace guardfuzz
