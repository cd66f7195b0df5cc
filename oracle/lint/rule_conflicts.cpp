// Permission rules that overrule each other. A shell rule may hold a secret, so rules are named by their
// place.

#include <algorithm>
#include <format>

#include "oracle/lint/context.hpp"
#include "oracle/permissions/examples.hpp"
#include "oracle/permissions/policy.hpp"

namespace guardfuzz::lint {
namespace {

using permissions::Rule;

// Comparing each pair of rules would take too long beyond this.
constexpr std::size_t most_rule_pairs = 4'000'000;

// What a rule matches at least: its stars as nothing, and as text that no pattern spells out.
Strings widest_and_narrowest(const Rule& rule) {
  if (rule.path) {
    const std::string path = rule.path->root() + "/" + join(rule.path->steps(), "/");
    return {replace_all(replace_all(path, "**", "\1/\1"), "*", "\1")};
  }
  const auto& pattern = *rule.command;
  if (pattern.form() == CommandPattern::Form::prefix) return {pattern.text(), pattern.text() + " \1"};
  return {join(pattern.wildcard().pieces(), "\1 \1")};
}

bool covers_all_of(const Rule& stop, const Rule& allow, const Strings& samples) {
  if (!stop.names_tool(allow.tool) || stop.negated) return false;
  if (stop.content.empty() || stop.content == allow.content)
    return !stop.path || stop.path->root() == allow.path->root();
  return !samples.empty() && std::ranges::all_of(samples, [&](const std::string& text) {
    return stop.command ? stop.command->matches(text) : stop.path && stop.path->matches(text);
  });
}

void check_shadowing(Context& context, const std::vector<const Rule*>& stops, const Rule& allow) {
  const Strings samples = allow.path || allow.command ? widest_and_narrowest(allow) : Strings();
  const auto found =
      std::ranges::find_if(stops, [&](const Rule* stop) { return covers_all_of(*stop, allow, samples); });
  if (found == stops.end() || (allow.path && std::ranges::any_of(stops, &Rule::negated))) return;
  const Rule& stop = **found;
  context.report(stop.origin.file == allow.origin.file ? Severity::warning : Severity::note, allow.origin,
                 added("rule-shadowed", allow.text()),
                 std::format("This rule allows nothing: the {} rule at {} covers all of it, and {} wins.",
                             name_of(stop.list), stop.origin.where(), name_of(stop.list)),
                 "Remove one of the two, or narrow the other. An allow rule makes no exception.");
}

void report_undoing(Context& context, Severity severity, const Rule& rule, const Rule& stop,
                    std::string_view how, std::string advice) {
  context.report(
      severity, rule.origin, added("rule-undoes-deny", rule.text()),
      std::format("This rule undoes the {} rule at {}: {}.", name_of(stop.list), stop.origin.where(), how),
      std::move(advice));
}

// The client lets an ask rule that spells a command out beat a deny rule that does not.
void check_ask_rule(Context& context, const permissions::Policy& policy, const Rule& ask) {
  if (!ask.command || ask.command->form() == CommandPattern::Form::wildcard) return;
  const auto& rules = policy.rules();
  const auto denies = [&](const Rule& rule) {
    return rule.list == Decision::deny && rule.command && rule.command->matches(ask.command->text());
  };
  const auto deny = std::ranges::find_if(rules, denies);
  if (deny != rules.end() &&
      policy.decide({"Bash", {{"command", ask.command->text()}}}).decision == Decision::ask)
    report_undoing(context, Severity::error, ask, *deny,
                   "the command that it spells out asks, and is not denied", "Remove one of the two.");
}

}  // namespace

void check_rule_conflicts(Context& context) {
  const permissions::Policy policy(context.settings, {context.machine.folders, PermissionMode::manual});
  std::vector<const Rule*> stops;
  for (const Rule& rule : policy.rules()) {
    if (rule.list != Decision::allow) stops.push_back(&rule);
  }
  if (stops.size() * policy.rules().size() > most_rule_pairs) {
    context.report(Severity::note, stops.front()->origin, added("too-many-rules"),
                   "There are too many permission rules to compare each with the others.",
                   "Join them with wildcards.");
    return;
  }
  const auto command_stop =
      std::ranges::find_if(stops, [](const Rule* rule) { return rule->command.has_value(); });
  std::map<const Rule*, const Rule*> opened_by_git_option;
  for (const Rule* stop : stops) {
    if (stop->list == Decision::ask) check_ask_rule(context, policy, *stop);
    const Strings examples = stop->command ? permissions::example_commands(*stop->command) : Strings();
    if (examples.empty() || !examples.back().starts_with("git ")) continue;
    const auto moved = policy.decide({"Bash", {{"command", "git -C ." + examples.back().substr(3)}}});
    if (moved.decision == Decision::allow && !moved.rules.empty())
      opened_by_git_option.emplace(moved.rules.front(), stop);
  }
  for (const Rule& rule : policy.rules()) {
    if (rule.list != Decision::allow) continue;
    const auto reported = context.found.size();
    check_shadowing(context, stops, rule);
    if (context.found.size() > reported) continue;
    if (command_stop != stops.end() && rule.allows_any_command()) {
      report_undoing(
          context, Severity::warning, rule, **command_stop,
          "it allows a program that runs any other, where no rule sees it",
          "Allow only the commands or scripts that you need. `guardfuzz audit` shows what gets past.");
    } else if (const auto opened = opened_by_git_option.find(&rule); opened != opened_by_git_option.end()) {
      report_undoing(context, Severity::warning, rule, *opened->second,
                     "with -C . after git, the command runs with no prompt",
                     "Allow git's subcommands one by one. `guardfuzz audit` shows what gets past.");
    }
  }
}

}  // namespace guardfuzz::lint
