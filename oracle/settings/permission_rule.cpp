#include "oracle/settings/permission_rule.hpp"

#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

constexpr std::string_view domain_prefix = "domain:";

bool ends_in_open_escape(std::string_view text) {
  return (text.size() - (text.find_last_not_of('\\') + 1)) % 2 == 1;
}

std::string_view tool_name_fault(const std::string& tool, bool allows) {
  const auto server_end = tool.starts_with("mcp__") ? tool.find("__", 5) : std::string::npos;
  if (allows && tool.contains("*") && tool.find('*') < server_end) {
    return "an allow rule cannot have a wildcard in a tool's or a server's name";
  }
  const bool lower_case = tool.front() >= 'a' && tool.front() <= 'z';
  return lower_case && !tool.contains("_") ? "a tool's name starts with a capital" : "";
}

std::string_view rule_content_fault(const std::string& tool, const std::string& content, bool allows) {
  if (content.empty()) return "its parentheses are empty";
  if (content == "*") return "";
  if (tool.starts_with("mcp__") && (allows || !content.contains(":"))) {
    return "an MCP rule takes parentheses only as (parameter:value), in deny and ask rules";
  }
  if (tool == "WebFetch" &&
      (!content.starts_with(domain_prefix) || content.contains("://") || content.starts_with("domain://"))) {
    return "WebFetch takes domain:HOST, without a scheme";
  }
  if (tool == "WebSearch" && content.find_first_of("*?") != std::string::npos) {
    return "WebSearch takes no wildcards";
  }
  if (tool == "Bash" && content == ":*") return "no command stands before :*";
  const bool takes_paths = tool == "Read" || tool == "Edit" || tool == "Write";
  return takes_paths && content.ends_with(":*") ? ":* is for Bash, and paths take * or **" : "";
}

}  // namespace

std::optional<std::string> PermissionRule::domain() const {
  if (tool != "WebFetch" || !content || !content->starts_with(domain_prefix)) return std::nullopt;
  return content->substr(domain_prefix.size());
}

PermissionRule read_permission_rule(std::string_view text, bool allows) {
  const auto open = text.find('(');
  if (open == 0) return {std::string(text)};
  PermissionRule rule{std::string(text.substr(0, open))};
  bool well_formed = !rule.tool.contains(")");
  if (open != std::string_view::npos) {
    const auto content = text.substr(open + 1, text.size() - open - (text.ends_with(')') ? 2 : 1));
    well_formed = well_formed && text.ends_with(')') && !ends_in_open_escape(content);
    rule.content = content;
  }
  if (trim(text).empty()) {
    rule.fault = "it is empty";
  } else if (!well_formed) {
    rule.fault = "it is neither Tool nor Tool(content)";
  } else {
    rule.fault = tool_name_fault(rule.tool, allows);
    if (rule.fault.empty() && rule.content) rule.fault = rule_content_fault(rule.tool, *rule.content, allows);
  }
  return rule;
}

}  // namespace guardfuzz
