#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace guardfuzz {

// An item of permissions.allow, ask or deny: `Tool` or `Tool(content)`.
struct PermissionRule {
  std::string tool;
  std::optional<std::string> content;
  // Why the client skips the rule, without its content; empty if it does not.
  std::string fault;

  // What follows "domain:" in a WebFetch rule.
  [[nodiscard]] std::optional<std::string> domain() const;
};

PermissionRule read_permission_rule(std::string_view text, bool allows);

}  // namespace guardfuzz
