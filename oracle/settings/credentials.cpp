#include "oracle/settings/credentials.hpp"

#include <algorithm>
#include <format>

#include "oracle/json.hpp"
#include "oracle/paths.hpp"

namespace guardfuzz {
namespace {

Credential read_credential(const Setting& item, bool is_file, Platform platform) {
  Credential credential{.origin = item,
                        .is_file = is_file,
                        .name = string_member(*item.value, is_file ? "path" : "name"),
                        .masked = string_member(*item.value, "mode") == "mask",
                        .extract = string_member(*item.value, "extract")};
  if (item.find("/injectHosts")) credential.inject_hosts.emplace();
  for (const auto& host : item.items("/injectHosts")) {
    if (auto pattern = read_inject_entry(host.text()))
      credential.inject_hosts->push_back(std::move(*pattern));
  }
  if (is_file && platform == Platform::macos) {
    credential.denied_because = "On macOS a masked file is denied.";
  } else if (is_file && has_glob(credential.name)) {
    credential.denied_because = "A mask takes one file, so the files that match this pattern are denied.";
  }
  return credential;
}

using Denials = std::map<std::string, Setting, std::less<>>;

// Relative paths of different scopes count from different folders.
std::string comparable_name(const Credential& credential) {
  const auto name = credential.name.substr(0, credential.name.find_last_not_of('/') + 1);
  const bool relative = credential.is_file && name.find_first_of("/~") != 0;
  return relative ? std::format("{}:{}", name_of(credential.origin.scope()), name) : name;
}

// The entry that denies this name, or a folder above it.
const Setting* find_denial(const Denials& denials, std::string_view name) {
  for (;; name = name.substr(0, name.rfind('/'))) {
    if (const auto found = denials.find(name); found != denials.end()) return &found->second;
    if (name.rfind('/') == std::string_view::npos) return nullptr;
  }
}

}  // namespace

CredentialPolicy::CredentialPolicy(const Settings& settings)
    : terminates_tls_(settings.winner("/sandbox/network/tlsTerminate")),
      injects_plaintext_(settings.switched_on("/sandbox/credentials/allowPlaintextInject")) {
  for (const auto& host : settings.items("/sandbox/network/tlsTerminate/excludeDomains")) {
    if (const auto pattern = read_inject_entry(host.text())) tls_exclusions_.add(*pattern, 0);
  }
  Denials denied_variables, denied_files;
  for (const bool is_file : {false, true}) {
    for (const auto& item :
         settings.items(is_file ? "/sandbox/credentials/files" : "/sandbox/credentials/envVars")) {
      const auto& added =
          credentials_.emplace_back(read_credential(item, is_file, settings.client().platform));
      if (!added.masked) (is_file ? denied_files : denied_variables).emplace(comparable_name(added), item);
    }
  }
  for (auto& credential : credentials_) {
    if (!credential.masked) continue;
    const auto* const denial =
        find_denial(credential.is_file ? denied_files : denied_variables, comparable_name(credential));
    if (denial != nullptr)
      credential.denied_because = std::format("{} denies it, and deny beats mask.", denial->where());
  }
}

const Credential* CredentialPolicy::variable(std::string_view name) const {
  const Credential* found = nullptr;
  for (const auto& credential : credentials_) {
    if (credential.is_file || credential.name != name) continue;
    if (!credential.masked) return &credential;
    found = &credential;
  }
  return found;
}

bool CredentialPolicy::can_inject(const Host& host, Channel channel) const {
  if (channel == Channel::plain_http) return injects_plaintext_;
  return channel == Channel::tls_connect && terminates_tls_ && !tls_exclusions_.find(host, 0);
}

std::vector<const Credential*> CredentialPolicy::injected(const NetworkPolicy& network, const Host& host,
                                                          Channel channel) const {
  std::vector<const Credential*> result;
  if (!can_inject(host, channel)) return result;
  const bool listed = network.allowed().find(host, PatternIndex::some_port).has_value();
  const auto matches = [&](const HostPattern& pattern) { return pattern.matches_host(host); };
  for (const auto& credential : credentials_) {
    const bool meant =
        credential.inject_hosts ? std::ranges::any_of(*credential.inject_hosts, matches) : listed;
    if (meant && credential.shows_placeholder()) result.push_back(&credential);
  }
  return result;
}

}  // namespace guardfuzz
