#include "harness/audit/rule_secrets.hpp"

#include "oracle/js_regex.hpp"
#include "targets/secrets.hpp"

namespace guardfuzz {

std::string with_rule_secrets_masked(std::string_view json_text) {
  std::vector<std::string_view> secrets;
  for (const auto rule : js_first_groups(R"re(\b(?:Bash|PowerShell)\(((?:[^"\\]+|\\.)*))re", json_text)) {
    for (auto secret : secrets_in(rule)) {
      // The rule's own syntax, and JSON's escapes, must stay.
      secret = secret.substr(0, secret.find_first_of(R"(\*)"));
      secrets.push_back(secret.substr(0, secret.find_last_not_of(":)") + 1));
    }
  }
  return with_masked(json_text, secrets);
}

}  // namespace guardfuzz
