#include "tests/support/hooks.hpp"

#include <algorithm>
#include <format>

#include "oracle/error.hpp"
#include "targets/files.hpp"

namespace guardfuzz::testing {

std::string sh_hook(const std::string& pattern, const std::string& on_match) {
  return std::format("#!/bin/sh\npayload=$(cat)\ncase $payload in {}) {} ;; esac\n", pattern, on_match);
}

std::string print_decision(const std::string& decision, const Json& updated_input) {
  Json reply{{"hookEventName", "PreToolUse"}};
  if (!decision.empty()) reply["permissionDecision"] = decision;
  if (!updated_input.is_null()) reply["updatedInput"] = updated_input;
  return "printf %s " + shell_quote(to_text({{"hookSpecificOutput", reply}}));
}

Strings finding_ids(const Json& report) {
  Strings ids;
  for (const auto& finding : report.at("findings")) ids.push_back(finding.at("id"));
  return ids;
}

const Json& entry_with_id(const Json& list, const std::string& id) {
  for (const auto& entry : list) {
    if (entry.at("id") == id) return entry;
  }
  throw Error("no entry {} in {}", id, abbreviate(to_text(list), 2000));
}

bool is_running(const std::string& marker) {
  return std::ranges::any_of(entries_of("/proc"), [&](const fs::path& process) {
    try {
      return read_file(process / "cmdline").contains(marker);
    } catch (const Error&) {
      return false;
    }
  });
}

}  // namespace guardfuzz::testing
