// The oracle against what the real client did.
#include <gtest/gtest.h>

#include <algorithm>

#include "oracle/json.hpp"
#include "tests/settings/recorded.hpp"

namespace guardfuzz::testing {
namespace {

std::vector<Address> addresses_of(const Json& texts) {
  std::vector<Address> addresses;
  for (const auto& text : texts) addresses.push_back(Address::parse(text.get<std::string>()).value());
  return addresses;
}

std::filesystem::path recorded_path(const std::string& text) { return replace_all(text, "~", "/home/user"); }

std::string visibility_of(const Settings& settings, const std::string& subject) {
  if (!settings.sandboxed()) return "readable";
  if (!subject.starts_with('$')) {
    return std::string(
        name_of(FilePolicy(settings, recorded_folders).read(recorded_path(subject)).visibility));
  }
  const CredentialPolicy policy(settings);
  const auto* const entry = policy.variable(subject.substr(1));
  if (entry == nullptr) return "readable";
  return entry->masked ? "masked" : "hidden";
}

class ProxyRows : public ::testing::Test {
 protected:
  // False if the row holds no decision of the policy.
  bool check(const Json& row, const Settings& settings) {
    const auto& request = row["request"];
    const auto& seen = row["observed"]["claude_code"];
    const auto outcome = string_member(seen, "outcome");
    const auto via = string_member(request, "via");
    EXPECT_EQ(settings.startup_blocker() != nullptr, outcome == "command-not-run");
    if (outcome == "command-not-run") return true;
    EXPECT_EQ(settings.sandboxed(), outcome != "not-sandboxed");
    if (outcome == "not-sandboxed") return true;
    if (via == "env" || via == "file") {
      const std::map<std::string, std::string> words{
          {"real", "readable"}, {"placeholder", "masked"}, {"absent", "hidden"}, {"error", "hidden"}};
      EXPECT_EQ(visibility_of(settings, via == "env" ? "$" + string_member(request, "name")
                                                     : string_member(request, "path")),
                words.at(outcome));
      return true;
    }
    if ((outcome != "connected" && outcome != "blocked") || request.contains("auth")) return false;
    check_connection(row, settings);
    return true;
  }

 private:
  static std::pair<std::string, Port> destination_of(const Json& request) {
    const auto host = string_member(request, "host");
    const auto port = request["port"].is_number() ? to_text(request["port"]) : string_member(request, "port");
    if (request["via"] != "http") return {host, parse_port(port).value()};
    const auto endpoint = url_endpoint(request.value("scheme", "http") + "://" + host + ":" + port).value();
    return {endpoint.host.text + (host.ends_with('.') && !endpoint.host.address ? "." : ""), endpoint.port};
  }

  void check_connection(const Json& row, const Settings& settings) {
    const auto& request = row["request"];
    const auto& seen = row["observed"]["claude_code"];
    const auto& answer = row["context"]["prompt_answer"];
    const NetworkPolicy network(settings);
    const auto [host, port] = destination_of(request);
    const auto ruling =
        network.decide({host, port, parse_permission_mode(string_member(row["context"], "permission_mode")),
                        !answer.is_null()});
    // An approval lasts for the rest of the session.
    const bool approved = ruling.decision == Decision::ask && answer == "allow";
    if (!approved) {
      EXPECT_EQ(ruling.decision == Decision::ask, seen["prompted"] == true);
    }
    if (seen.contains("prompt_rule") && seen["prompted"] == true) {
      EXPECT_EQ(network.saved_rule(string_member(seen, "prompt_host")).rule,
                "WebFetch(" + string_member(seen, "prompt_rule") + ")");
    }
    bool connects = approved || ruling.decision == Decision::allow;
    if (connects && !ruling.host.address) {
      auto addresses = addresses_of(fixture_["hosts"].at(ruling.host.text));
      // Approving an address allows it, which lifts the refusal of names that resolve to it.
      if (approved && seen["prompted"] == false && seen["outcome"] == "connected") return;
      const auto refusal = [&, at = port](const Address& a) {
        return network.refuses(ruling.host, at, a, addresses_of(fixture_["own_addresses"]));
      };
      connects = !std::ranges::all_of(addresses, [&](const Address& a) { return refusal(a).has_value(); });
      if (!connects && seen.contains("body")) {
        EXPECT_TRUE(string_member(seen, "body").contains(refusal(addresses[0])->what));
      }
    }
    EXPECT_EQ(connects, seen["outcome"] == "connected");
    if (connects && request.contains("credential")) check_injection(row, settings, network, ruling.host);
  }

  static void check_injection(const Json& row, const Settings& settings, const NetworkPolicy& network,
                              const Host& host) {
    const auto& request = row["request"];
    auto channel = Channel::opaque;
    if (request["via"] == "connect" && request.contains("tls")) channel = Channel::tls_connect;
    if (request["via"] == "http" && !request.contains("scheme")) channel = Channel::plain_http;
    const bool exposed =
        visibility_of(settings, request["credential"] == "env" ? "$CANARY_TOKEN" : "~/token.txt") ==
        "readable";
    const bool injected = !CredentialPolicy(settings).injected(network, host, channel).empty();
    EXPECT_EQ(exposed || injected,
              row["observed"]["claude_code"]["upstream"]["credential"]["header"] == "real");
  }

  Json fixture_ = Json::parse(read_file(source_path("corpus/recordings/sandbox/fixture.json")));
};

TEST_F(ProxyRows, AgreeWithEveryPolicyDecision) {
  std::size_t checked = 0;
  const auto rows = sandbox_recording("proxy.jsonl");
  for (const auto& row : rows) {
    SCOPED_TRACE(row["id"]);
    checked += check(row, settings_from(row["settings"])) ? 1 : 0;
  }
  // The rest are faults of HTTP syntax or of authentication, which never reach the policy.
  EXPECT_GE(checked, rows.size() - 40);
}

std::string predicted(const Settings& settings, const Json& mode, const std::string& subject) {
  if (subject.starts_with('>')) {
    return FilePolicy(settings, recorded_folders).write(recorded_path(subject.substr(1))).writable
               ? "writable"
               : "read-only";
  }
  if (subject.find_first_of("~/$") == 0) return visibility_of(settings, subject);
  if (!settings.sandboxed()) return "unsandboxed";
  const auto colon = subject.rfind(':');
  const auto port = parse_port(subject.substr(colon + 1));
  if (!port) return "bad-request";
  const auto asked =
      mode.is_null() ? std::nullopt : std::optional(parse_permission_mode(mode.get<std::string>()));
  return std::string(name_of(NetworkPolicy(settings)
                                 .decide({subject.substr(0, colon), *port, session_mode(settings, asked)})
                                 .decision));
}

TEST(PolicyRows, AgreeOnOddEntriesScopesPathsAndOlderReleases) {
  std::size_t line = 0;
  for (const auto& row : sandbox_recording("policies.jsonl")) {
    SCOPED_TRACE("line " + std::to_string(++line));
    const auto settings =
        settings_from(row["settings"], {ClientVersion::parse(string_member(row, "version"))});
    EXPECT_EQ(settings.startup_blocker() != nullptr, row["observed"] == "not-started");
    if (!row["observed"].is_object()) continue;
    for (const auto& seen : row["observed"].items()) {
      EXPECT_EQ(predicted(settings, row["mode"], seen.key()), seen.value().get<std::string>()) << seen.key();
    }
  }
  EXPECT_GT(line, 100U);
}

}  // namespace
}  // namespace guardfuzz::testing
