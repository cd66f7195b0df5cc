#include "oracle/settings/credentials.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/client_json.hpp"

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
  } else if (is_file && credential.name.find_first_of("*?[") != std::string::npos) {
    credential.denied_because = "A mask takes one file, so the files that match this pattern are denied.";
  }
  return credential;
}

}  // namespace

CredentialPolicy::CredentialPolicy(const Settings& settings)
    : terminates_tls_(settings.winner("/sandbox/network/tlsTerminate")),
      injects_plaintext_(settings.switched_on("/sandbox/credentials/allowPlaintextInject")) {
  for (const auto& host : settings.items("/sandbox/network/tlsTerminate/excludeDomains")) {
    if (const auto pattern = read_inject_entry(host.text())) tls_exclusions_.add(*pattern, 0);
  }
  std::map<std::pair<bool, std::string>, Setting> denials;
  for (const bool is_file : {false, true}) {
    for (const auto& item :
         settings.items(is_file ? "/sandbox/credentials/files" : "/sandbox/credentials/envVars")) {
      credentials_.push_back(read_credential(item, is_file, settings.client().platform));
      if (!credentials_.back().masked) denials.emplace(std::pair(is_file, credentials_.back().name), item);
    }
  }
  for (auto& credential : credentials_) {
    const auto denial = denials.find({credential.is_file, credential.name});
    if (!credential.masked || denial == denials.end()) continue;
    credential.denied_because = fmt::format("{} denies it, and deny beats mask.", denial->second.where());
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
