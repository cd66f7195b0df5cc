#include <algorithm>
#include <format>

#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"
#include "oracle/settings/validation.hpp"

namespace guardfuzz {

std::vector<SettingsProblem> credential_faults(const Json& entry, bool is_file, const ClientModel& client) {
  std::vector<SettingsProblem> faults;
  const auto fault = [&](const std::string& key, std::string message, std::string advice) {
    faults.push_back({"invalid-value", "/" + key, std::move(message), std::move(advice)});
  };
  const auto has = [&](std::string_view key) {
    const auto* const member = find_member(entry, key);
    return member != nullptr && !member->is_null();
  };
  if (!is_file && has("name") && !is_variable_name(string_member(entry, "name"))) {
    fault("name", "This is not the name of a variable.",
          "Give only the name: letters, digits and _, with no digit first.");
  }
  if (string_member(entry, "mode") != "mask") return faults;
  if (is_file && client.version < since::file_masks) {
    faults.push_back({"too-new", "/mode",
                      std::format("Claude Code {} cannot mask files.", client.version.text()),
                      std::format("Use {} or later, or \"deny\".", since::file_masks.text())});
  }
  if (is_file && string_member(entry, "path").ends_with('/')) {
    fault("path", "A mask takes one file, not a folder.", "Name the file, or use \"deny\".");
  }
  if (has("extract")) {
    const auto groups = js_group_count(string_member(entry, "extract"));
    if (!groups)
      fault("extract", "extract is not a valid regular expression.", "Write it as JavaScript reads it.");
    if (groups && *groups == 0)
      fault("extract", "extract has no capturing group.", "Put the secret's part in parentheses.");
  }
  if (has("maskClaims")) {
    const auto& claims = entry.at("maskClaims");
    if (!has("decode")) fault("maskClaims", "maskClaims needs decode.", R"(Add "decode": "jwt".)");
    if (claims.empty() || std::ranges::any_of(claims, [](const Json& claim) { return claim == Json(""); })) {
      fault("maskClaims", "maskClaims must name claims.", "Name one, or remove the key.");
    }
  }
  if (!is_file && has("decode")) {
    if (has("extract")) fault("extract", "A variable cannot have both extract and decode.", "Remove one.");
    if (has("onExtractNoMatch") && string_member(entry, "onExtractNoMatch") != "warn") {
      fault("onExtractNoMatch", "A variable with decode cannot have onExtractNoMatch.", "Remove one.");
    }
  }
  return faults;
}

}  // namespace guardfuzz
