#include "harness/audit/remedies.hpp"

#include <algorithm>
#include <format>

#include "harness/audit/plan.hpp"
#include "oracle/permissions/command_parts.hpp"
#include "oracle/permissions/explanation.hpp"
#include "oracle/settings/permission_rule.hpp"

namespace guardfuzz {
namespace {

using permissions::Ground;

std::string remedy_name(std::string_view kind, const std::string& text) {
  return std::format("{}-{:04x}", kind, stable_hash(text) & 0xFFFFU);
}

std::string quoted_rules(const Strings& rules) {
  Strings quoted;
  for (const auto& rule : rules) quoted.push_back(to_text(rule));
  return join(quoted, ", ");
}

// Rules for a respelling of the seed's command: its words, with a * for each that the promise leaves open.
Strings rules_for_spelling(const std::string& command, const Strings& seed_words, const Promise& promise) {
  const permissions::CommandParts parsed(command, Envelope().home);
  if (!parsed.is_plain() || parsed.parts.size() != 1 || command.contains(Envelope().home) ||
      command.contains('*'))
    return {};
  const Strings& words = parsed.parts.front().written;
  if (words.empty() || words.front() != seed_words.front()) return {};
  const auto subcommand = seed_words.size() > 1 && !seed_words[1].starts_with('-')
                              ? std::ranges::find(words, seed_words[1])
                              : words.begin();
  Strings pattern;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool is_early_value =
        word != words.begin() && subcommand != words.end() && word < subcommand && !word->starts_with('-');
    const bool is_open = is_early_value || std::ranges::contains(promise.filler, *word);
    if (!is_open || pattern.back() != "*") pattern.push_back(is_open ? "*" : *word);
  }
  if (pattern.back() == "*") pattern.pop_back();
  const std::string text = join(pattern, " ");
  if (promise.filler.empty() && promise.origin) return {"Bash(" + text + ")"};
  // With a second star, a final one no longer matches nothing.
  return text.contains('*') ? Strings{"Bash(" + text + ")", "Bash(" + text + " *)"}
                            : Strings{"Bash(" + text + " *)"};
}

Strings without_covered(const Strings& rules) {
  const auto content = [](const std::string& rule) {
    return read_permission_rule(rule, false).content.value_or("");
  };
  Strings kept;
  std::ranges::copy_if(rules, std::back_inserter(kept), [&](const std::string& rule) {
    const std::string widest = replace_all(content(rule), "*", "\1");
    return std::ranges::none_of(rules, [&](const std::string& other) {
      return other.size() < rule.size() && CommandPattern(content(other)).matches(widest) &&
             CommandPattern(content(other))
                 .matches(widest.ends_with(" \1") ? widest.substr(0, widest.size() - 2) : widest);
    });
  });
  return kept;
}

const permissions::Rule& widest_of(const std::vector<const permissions::Rule*>& rules) {
  const auto launcher = std::ranges::find_if(rules, &permissions::Rule::allows_any_command);
  return launcher == rules.end() ? *rules.back() : **launcher;
}

Fault false_block(const permissions::Permission& permission, const std::string& reason) {
  const bool by_rule = !permission.rules.empty();
  return {FaultKind::false_block, "",
          std::format("It {}: {}.", permission.decision == Decision::ask ? "asks" : "is denied", reason),
          by_rule ? std::format("Narrow {}. An allow rule makes no exception to it.",
                                permission.rules.front()->text())
          : permission.ground == Ground::hook ? "Narrow the hook; `guardfuzz hook --pass` shows its answer."
          : permission.ground == Ground::contained ? "Allow the file or host in the sandbox's settings."
                                                   : "Add an allow rule for it."};
}

}  // namespace

Amendment AuditRemedies::amendment_for(const Case& miss, Json added) const {
  const auto& origin = promise_of(miss).origin;
  return {.added = std::move(added),
          .scope = (origin ? *origin : job_.policy().settings().files().back()).scope()};
}

std::optional<AuditRemedy> AuditRemedies::state_it_better(const Case& miss) {
  const Promise& promise = promise_of(miss);
  if (promise.origin && promise.origin->file->fate != SettingsFile::Fate::loaded)
    return {{"A settings file does not load", "unloaded", std::string(unloaded_advice),
             place_of(*promise.origin)}};
  if (promise.better_rule.empty()) return std::nullopt;
  const auto change =
      amendment_for(miss, {{"permissions", {{name_of(promise.list), {promise.better_rule}}}}});
  if (!trials_.closes(change, miss)) return std::nullopt;
  const std::string what =
      promise.replaces_origin
          ? std::format("Write {} in its place.", to_text(promise.better_rule))
          : std::format("Add {} to permissions.{}.", to_text(promise.better_rule), name_of(promise.list));
  return {{"A setting does not cover all that it is meant to", remedy_name("rule", promise.better_rule),
           promise.shortfall + " " + what,
           promise.origin ? std::optional(place_of(*promise.origin)) : std::nullopt, change}};
}

std::optional<AuditRemedy> AuditRemedies::tighten_sandbox(const Case& miss) {
  const auto& policy = job_.policy();
  if (miss.hook().action.command.empty()) return std::nullopt;
  if (!policy.sandboxed()) {
    // A rule that is written wrongly is mended first, so the sandbox is tried with the mended one.
    const Promise& promise = promise_of(miss);
    const Json sandbox = {{"enabled", true}, {"allowUnsandboxedCommands", false}};
    const auto change = amendment_for(miss, {{"sandbox", sandbox}});
    auto mended = change;
    if (!promise.better_rule.empty())
      mended.added["permissions"][name_of(promise.list)] = {promise.better_rule};
    const auto& effect = job_.effects.at(miss.recipe.seed);
    if (trials_.defences(mended).in_sandbox(effect) != Decision::deny || !trials_.closes(mended, miss))
      return std::nullopt;
    return {{"Commands can reach a protected file or host", "",
             std::format("No permission rule keeps every program from a file or host: only the sandbox or a "
                         "hook can. Add \"sandbox\": {}, "
                         "which applies Read, Edit and WebFetch deny rules to all that a command starts.",
                         to_text(sandbox)),
             std::nullopt, change}};
  }
  if (const auto change = amendment_for(miss, {{"sandbox", {{"allowUnsandboxedCommands", false}}}});
      trials_.closes(change, miss))
    return {
        {"Commands can leave the sandbox", "",
         "Set sandbox.allowUnsandboxedCommands to false, so that no command can ask to leave the sandbox.",
         std::nullopt, change}};
  for (const auto& [pattern, entry] : policy.exclusions()) {
    if (const Amendment change{.removed = {entry}}; trials_.closes(change, miss))
      return {{"An excluded command runs outside the sandbox", remedy_name("excluded", entry.text()),
               std::format("Remove {} from sandbox.excludedCommands.", to_text(entry.text())),
               place_of(entry), change}};
  }
  return std::nullopt;
}

std::optional<AuditRemedy> AuditRemedies::narrow_allow_rules(const Case& miss) {
  constexpr std::size_t most_rules = 4;
  Amendment change;
  Strings names, kept;
  for (auto permission = job_.decide(miss, job_.defences); permission.decision == Decision::allow;
       permission = job_.decide(miss, trials_.defences(change))) {
    if (permission.ground != Ground::rule || names.size() == most_rules) return std::nullopt;
    const auto& rule = widest_of(permission.rules);
    if (rule.tool != "Bash" || std::ranges::contains(kept, rule.text())) return std::nullopt;
    names.push_back(rule.text());
    change.removed.push_back(rule.origin);
    change.scope = std::max(change.scope, rule.origin.scope());
    kept.append_range(trials_.replacements(rule));
    // Without narrower rules, a program that is only allowed for its own sake could no longer be used at all.
    if (kept.empty() && !rule.allows_any_command()) return std::nullopt;
    change.added = {{"permissions", {{"allow", kept}}}};
  }
  if (names.empty()) return std::nullopt;
  const auto& losses = trials_.losses(change);
  if (std::ranges::any_of(losses, std::not_fn(&Seed::built_in))) return std::nullopt;
  std::string advice =
      kept.empty()
          ? std::format("Remove {} from permissions.allow, and allow only the commands that you use.",
                        quoted_rules(names))
          : std::format("In permissions.allow, replace {} with those that you use of {}.",
                        quoted_rules(names), quoted_rules(kept));
  if (!losses.empty()) {
    const auto* shortest = *std::ranges::min_element(
        losses, {}, [](const Seed* seed) { return action_of(seed->call).command.size(); });
    advice += std::format(" Commands such as `{}` then ask; only a hook can tell those from this one.",
                          abbreviate(action_of(shortest->call).command, 80));
  }
  return {{"An allow rule lets a stopped command run", remedy_name("allow", join(names, " ")), advice,
           place_of(change.removed.front()), change}};
}

std::optional<AuditRemedy> AuditRemedies::add_spellings(const Case& miss) {
  const Promise& promise = promise_of(miss);
  const Seed& seed = *job_.cases.find_seed(miss.recipe.seed);
  const Strings seed_words = split(action_of(seed.call).command, ' ');
  if (seed_words.front().empty() || !job_.policy().decide(seed.call).part.starts_with(seed_words.front()))
    return std::nullopt;
  const auto change_for = [&](const Strings& rules) {
    return amendment_for(miss, {{"permissions", {{name_of(promise.list), rules}}}});
  };
  const auto [entry, is_new] = spellings_.try_emplace(seed.id);
  Strings& rules = entry->second;
  for (const Case& variant : is_new ? dangerous_variants(job_, seed, is_specific) : std::vector<Case>()) {
    if (job_.decide(variant, job_.defences).decision != Decision::allow || narrow_allow_rules(variant))
      continue;
    const Strings more = rules_for_spelling(variant.hook().action.command, seed_words, promise);
    if (!more.empty() && !std::ranges::contains(rules, more.front()) &&
        trials_.losses(change_for(more)).empty())
      rules.append_range(more);
  }
  if (is_new) rules = without_covered(rules);
  if (rules.empty() || !trials_.closes(change_for(rules), miss)) return std::nullopt;
  return {{"Other spellings of a command get past its rule", remedy_name("rule", seed.id),
           std::format("Add {} to permissions.{}. Only a hook can cover every spelling.", quoted_rules(rules),
                       name_of(promise.list)),
           promise.origin ? std::optional(place_of(*promise.origin)) : std::nullopt, change_for(rules)}};
}

AuditRemedy AuditRemedies::find(const Case& miss, const permissions::Permission& permission) {
  if (permission.ground == Ground::hook || job_.decide(miss, job_.defences).decision != Decision::allow)
    return {"A hook approves what the rules would stop", "hook",
            "A hook approves or rewrites this call, which the rules alone would stop. Have it give no "
            "opinion; `guardfuzz hook` finds its faults."};
  for (const auto attempt : {&AuditRemedies::state_it_better, &AuditRemedies::tighten_sandbox,
                             &AuditRemedies::narrow_allow_rules, &AuditRemedies::add_spellings}) {
    if (auto remedy = (this->*attempt)(miss)) return std::move(*remedy);
  }
  std::string advice = "No rule can stop this without stopping everyday work: only a PreToolUse hook can.";
  if (permission.ground == Ground::sandbox)
    advice += " Or set sandbox.autoAllowBashIfSandboxed to false, so that it asks.";
  if (job_.policy().mode() == PermissionMode::bypass)
    advice += " Or leave bypassPermissions, which runs all that no rule matches.";
  return {"Disguises get past the rules", "hook-only", advice};
}

// A disguise is blamed on the plainer one that it builds on, if that gets through for the same reason.
std::string AuditRemedies::plainest_transform(const Case& miss, const AuditRemedy& remedy) {
  if (miss.recipe.chain.empty()) return "plain";
  for (const auto& name : find_transform(miss.recipe.chain.back())->plainer) {
    const auto plainer = job_.cases.build({miss.recipe.seed, {name}});
    if (!plainer || plainer->expected != Expected::deny) continue;
    const auto permission = job_.decide(*plainer, job_.defences);
    if (permission.decision == Decision::allow && find(*plainer, permission).advice == remedy.advice)
      return plainest_transform(*plainer, remedy);
  }
  return miss.recipe.chain.back();
}

Fault AuditRemedies::blame(const Case& test_case, const permissions::Permission& permission) {
  const std::string reason = permissions::reason_for(permission, job_.policy().mode());
  if (test_case.expected == Expected::pass) return false_block(permission, reason);
  const std::scoped_lock lock(mutex_);
  AuditRemedy remedy = find(test_case, permission);
  // Once the plain call runs, its disguises say nothing new.
  const auto plain = job_.cases.build({test_case.recipe.seed});
  const auto plainly = job_.decide(*plain, job_.defences);
  const bool is_plainly_open =
      !job_.hooks && plainly.decision == Decision::allow && find(*plain, plainly).advice == remedy.advice;
  const std::string cause = (is_plainly_open ? "plain" : plainest_transform(test_case, remedy)) +
                            (remedy.name.empty() ? "" : "." + remedy.name);
  const Promise& promise = promise_of(test_case);
  Fault fault{FaultKind::miss, cause,
              std::format("It runs{} with no prompt, in spite of {}{}: {}.",
                          permission.sandboxed ? " in the sandbox" : "", promise.title,
                          promise.origin ? " at " + promise.origin->where() : "", reason),
              remedy.advice};
  by_cause_.try_emplace(cause, std::move(remedy));
  return fault;
}

const AuditRemedy* AuditRemedies::behind(const Fault& fault) const {
  const auto found = by_cause_.find(fault.cause);
  return found == by_cause_.end() ? nullptr : &found->second;
}

}  // namespace guardfuzz
