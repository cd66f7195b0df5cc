#include <format>

#include "generators/client/network_rows.hpp"

namespace guardfuzz {

std::vector<Json> command_host_rows(std::uint64_t /*seed*/) {
  // The ask rule lets the command start without auto mode's safety check, which needs a real model.
  static const Json usual =
      Json::parse(R"({"user": {"sandbox": {"enabled": true, "autoAllowBashIfSandboxed": false},
      "permissions": {"ask": ["Bash"]}}})");
  static const Json policies = Json::parse(R"({
    "plain": {},
    "strict": {"user": {"sandbox": {"network": {"strictAllowlist": true}}}},
    "managed-only": {"managed": {"sandbox": {"network": {"allowManagedDomainsOnly": true}}}}})");
  static const Json named = {"example.test", "*.other.test", "192.0.2.10:8080", "[2001:db8::1]"};
  const std::vector<std::pair<const char*, int>> destinations{
      {"example.test", 443}, {"api.example.test", 443}, {"api.other.test", 80}, {"other.test", 443},
      {"192.0.2.10", 8080},  {"192.0.2.10", 443},       {"[2001:db8::1]", 443}};
  std::vector<Json> rows;
  for (const char* mode : {"auto", "default"}) {
    for (const auto& [name, policy] : policies.items()) {
      // Only that check opens the hosts.
      if (policy.empty() && std::string_view(mode) == "auto") continue;
      Json settings = usual;
      settings.merge_patch(policy);
      for (std::size_t i = 0; i < destinations.size(); ++i) {
        rows.push_back(
            {{"id", std::format("command/{}-{}#{}", mode, name, i)},
             {"settings", settings},
             {"context", {{"permission_mode", mode}, {"command_hosts", named}}},
             {"request",
              {{"via", "connect"}, {"host", destinations[i].first}, {"port", destinations[i].second}}}});
      }
    }
  }
  return rows;
}

}  // namespace guardfuzz
