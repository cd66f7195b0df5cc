#pragma once

#include "oracle/text.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {

// The JSON report of `guardfuzz proxy OPTIONS -- COMMAND`. The options are separated by spaces.
inline Json proxy_report(std::string_view options, const Strings& command) {
  Strings words = split("proxy " + std::string(options) + " --", ' ');
  words.insert(words.end(), command.begin(), command.end());
  return Workspace().report(words);
}

inline Strings finding_ids(const Json& report) {
  Strings ids;
  for (const Json& finding : report.at("findings")) ids.push_back(finding.at("id").get<std::string>());
  return ids;
}

inline Strings reference_proxy() {
  return {built_program("guardfuzz-ref"), "proxy", "--settings", "{settings}", "--port", "{port}"};
}

inline Strings sandbox_runtime_proxy() {
  return {node_program(), source_path("examples/proxies/sandbox-runtime.mjs"), peer_path("node_modules"),
          "{settings}"};
}

}  // namespace guardfuzz::testing
