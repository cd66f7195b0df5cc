// Patterns in permission rules that cannot match what they seem to say.

#include <algorithm>
#include <format>
#include <set>

#include "oracle/js_regex.hpp"
#include "oracle/lint/context.hpp"
#include "oracle/permissions/rules.hpp"

namespace guardfuzz::lint {
namespace {

struct PatternFault {
  std::string why;
  std::string advice;
  std::string corrected;  // the pattern
};

bool is_meant_as_absolute(const Context& context, const permissions::Rule& rule) {
  static const std::set<std::string> system_folders{
      "Applications", "Library", "System", "Users",   "Volumes",   "boot",      "dev", "etc",
      "home",         "mnt",     "opt",    "private", "proc",      "root",      "run", "srv",
      "sys",          "tmp",     "usr",    "var",     "workspace", "workspaces"};
  if (!rule.content.starts_with('/') || rule.content.starts_with("//") || rule.path->steps().empty())
    return false;
  const std::string& first = rule.path->steps().front();
  const auto& is_folder = context.machine.is_folder;
  return (system_folders.contains(first) ||
          rule.content.starts_with((context.machine.folders.home / "").string())) &&
         !(is_folder && is_folder(rule.path->root() + "/" + first));
}

std::optional<PatternFault> path_fault(const Context& context, const permissions::Rule& rule) {
  const std::string& text = rule.content;
  const std::string rest = text.substr(std::min(text.find('/', 1), text.size()));
  if (js_search(R"(^/?\$(HOME|\{HOME\})(/|$))", text))
    return {{"variables are not expanded", "", "~" + rest}};
  if (js_search(R"(^\$(CLAUDE_PROJECT_DIR|PWD|\{CLAUDE_PROJECT_DIR\}|\{PWD\})/)", text))
    return {{"variables are not expanded", "", "." + rest}};
  if (js_search(R"(^\$|\$\{|\$[A-Z][A-Z_]{2,}|%[A-Z_]{3,}%)", text))
    return {{"variables are not expanded", "Write the path out."}};
  if (is_meant_as_absolute(context, rule)) {
    return {{std::format("one leading slash counts from {}, not from the root",
                         rule.origin.scope() == Scope::user ? "~/.claude" : "the project"),
             "", "/" + text}};
  }
  if (js_search(R"((^|/)\.\.(/|$))", text)) return {{".. is not followed", "Start the path with ~/ or //."}};
  if (js_search(R"(\{[^}]*,[^}]*\})", text))
    return {{"braces are not expanded", "Write one rule for each name."}};
  if (js_search(R"(^(\./|\*\*/)?\.(ssh|aws|gnupg|kube)(/|$))", text) && rule.list != Decision::allow) {
    const std::string in_home = "~/" + text.substr(text.find('.', text.starts_with("./") ? 1 : 0));
    const auto covers = [&](const Setting& item) {
      return item.text().contains(in_home.substr(0, in_home.find('/', 2)));
    };
    if (std::ranges::none_of(context.settings.items("/permissions/deny"), covers))
      return {{"a relative pattern never reaches outside the project", "", in_home}};
  }
  return std::nullopt;
}

std::optional<PatternFault> command_fault(const CommandPattern& pattern) {
  const std::string& text = pattern.text();
  if (pattern.form() == CommandPattern::Form::prefix) {
    if (text.ends_with(' '))
      return {{"after a space, :* needs a second one", "End the rule in a space and *."}};
    if (js_search(R"([^/]\*|^\*|\*.)", text))
      return {{"before :*, any other * is a plain character", "End the rule in * and not in :*."}};
  }
  if (pattern.form() == CommandPattern::Form::exact) {
    if (trim(text) != text) return {{"the spaces around the command count", "Remove them."}};
  } else if (js_search(R"(^[^'"]*(&&|\|\||;))", text) && text.contains('*')) {
    return {
        {"each command of a list is matched on its own", "Write a rule for the command that does the harm."}};
  } else if (js_search(R"(^[^'"]*>)", text)) {
    return {
        {"redirections are taken out before a command is matched", "Protect the file with an Edit rule."}};
  }
  return std::nullopt;
}

}  // namespace

bool check_rule_pattern(Context& context, const Setting& item, Decision list) {
  const auto rule = permissions::compile_rule(item, list, context.machine.folders);
  std::optional<PatternFault> fault;
  if (rule && rule->path) fault = path_fault(context, *rule);
  // An allow rule that matches nothing costs a prompt, and the client saves many such rules itself.
  if (rule && rule->command && list != Decision::allow) fault = command_fault(*rule->command);
  if (!fault) return false;
  context.report(severity_of_dead(list), item, added("rule-matches-nothing", item.text()),
                 std::format("This {} rule misses what it names: {}.", name_of(list), fault->why),
                 fault->advice,
                 fault->corrected.empty()
                     ? ""
                     : to_text(std::format("{}({})", rule->tool, abbreviate(fault->corrected, 200))));
  return true;
}

}  // namespace guardfuzz::lint
