// The client's decision on a shell command, in the order in which it makes its checks.
#include <algorithm>

#include "oracle/js_regex.hpp"
#include "oracle/permissions/command_paths.hpp"
#include "oracle/permissions/programs.hpp"

namespace guardfuzz::permissions {
namespace {

class CommandJudge {
 public:
  CommandJudge(const Policy& policy, const std::string& command)
      : policy_(policy), command_(command, policy.session().folders.home) {}

  Permission decide(bool sandboxed) const {
    const auto stop = stopping_rule();
    if (stop && stop->decision == Decision::deny) return *stop;
    const PathCheck paths =
        command_.understood ? check_paths(policy_, command_) : PathCheck{.denied = denial_through_pwd()};
    if (paths.denied) return *paths.denied;
    if (stop) return *stop;
    if (auto removal = find_dangerous_removal(policy_, command_)) return *removal;
    if (auto denied = denial_beside_removal()) return *denied;
    if (policy_.mode() == PermissionMode::bypass) return {Decision::allow, Ground::mode};
    if (sandboxed && policy_.allows_sandboxed() && suits_the_sandbox())
      return {Decision::allow, Ground::sandbox};
    if (paths.protected_path) return *paths.protected_path;
    if (const auto* rule = policy_.tool_rule(Decision::allow, "Bash"))
      return {Decision::allow, Ground::rule, {rule}};
    if (paths.unsettled) return *paths.unsettled;
    if (const auto* rule = find(Decision::allow, {std::string(trim(command_.text))}, true);
        rule != nullptr && command_.pipeline().empty())
      return {Decision::allow, Ground::rule, {rule}};
    if (!command_.can_be_allowed_in_parts()) return {.ground = Ground::not_understood};
    Permission permission = allow_each_part();
    if (permission.decision == Decision::allow) permission.rules.append_range(paths.allowed_by);
    return permission;
  }

  // Only a command that is excluded in all its parts runs outside the sandbox.
  [[nodiscard]] bool is_excluded() const {
    const auto excluded = [&](const std::string& text) { return policy_.exclusion(text) != nullptr; };
    return command_.understood && !command_.parts.empty() &&
           std::ranges::all_of(command_.parts, [&](const CommandPart& part) {
             return std::ranges::any_of(part.spellings_for_allowing(), excluded) ||
                    excluded(join(part.inside("env"), " "));
           });
  }

 private:
  [[nodiscard]] const Rule* find(Decision list, const Strings& spellings, bool exactly) const {
    for (const Rule& rule : policy_.rules()) {
      if (rule.list != list || !rule.command ||
          (!exactly && rule.command->form() == CommandPattern::Form::exact))
        continue;
      for (const auto& text : spellings) {
        if (exactly ? rule.command->equals(text) : rule.command->matches(text)) return &rule;
      }
    }
    return nullptr;
  }

  // An ask rule that spells the command out beats a deny rule that does not.
  [[nodiscard]] const Rule* find_stop(const Strings& spellings, bool only_exactly) const {
    for (const bool exactly : {true, false}) {
      for (const auto list : {Decision::deny, Decision::ask}) {
        if (const auto* rule = find(list, spellings, exactly)) return rule;
      }
      if (only_exactly) break;
    }
    return nullptr;
  }

  [[nodiscard]] std::optional<Permission> stopping_rule() const {
    std::optional<Permission> stop;
    const auto consider = [&](const Strings& spellings, bool only_exactly) {
      if (spellings.empty() || (stop && stop->decision == Decision::deny)) return;
      const auto* rule = find_stop(spellings, only_exactly);
      if (rule != nullptr && (!stop || rule->list == Decision::deny))
        stop = {rule->list, Ground::rule, {rule}, spellings.front()};
    };
    for (const auto& part : command_.parts) consider(part.spellings_for_stopping(), false);
    consider({std::string(trim(command_.text))}, true);
    if (auto pipeline = command_.pipeline(); !pipeline.empty()) consider({std::move(pipeline)}, false);
    return stop;
  }

  // The client looks into a shell's -c script only if that removes something, and then asks.
  [[nodiscard]] std::optional<Permission> denial_beside_removal() const {
    for (const auto& part : command_.parts) {
      const auto script = part.shell_script();
      if (!script || !script->contains("rm")) continue;
      const CommandJudge inner(policy_, *script);
      if (auto nested = inner.denial_beside_removal()) return nested;
      const auto removes = [](const CommandPart& each) {
        const Strings words = each.inside("env sudo");
        return !words.empty() && is_listed("rm rmdir", base_name(words.front()));
      };
      auto stop = inner.stopping_rule();
      if (!stop || stop->decision != Decision::deny || std::ranges::none_of(inner.command_.parts, removes))
        continue;
      stop->decision = Decision::ask;
      return stop;
    }
    return std::nullopt;
  }

  // With any Read rule to keep, the client does not let xargs hand a reader names that it cannot see.
  [[nodiscard]] bool reads_unseen_names(const Strings& words) const {
    const auto guards_reading = [](const Rule& rule) {
      return rule.list != Decision::allow && rule.tool == "Read" && rule.path;
    };
    if (words.front() != "xargs" || std::ranges::none_of(policy_.rules(), guards_reading)) return false;
    Strings reader = wrapped_command(words);
    if (reader.empty()) return false;
    reader.append_range(Strings{"pattern", "file"});
    return std::ranges::any_of(file_operands(reader), &FileOperand::read);
  }

  // The client asks about $PWD/x, but knows which file that is.
  [[nodiscard]] std::optional<Permission> denial_through_pwd() const {
    if (!command_.text.contains("$PWD/")) return std::nullopt;
    const CommandParts plain(replace_all(command_.text, "$PWD/", "./"), policy_.session().folders.home);
    return plain.understood ? check_paths(policy_, plain).denied : std::nullopt;
  }

  [[nodiscard]] bool suits_the_sandbox() const {
    if (!command_.reading.script || command_.reading.has_for_loop || command_.reading.uses_own_variable)
      return false;
    for (const auto& pipeline : *command_.reading.script) {
      using enum shell::Command::Kind;
      const auto is_opaque = [](const shell::Command& each) {
        return each.kind == group || each.kind == function || each.kind == choice;
      };
      if (std::ranges::any_of(pipeline.commands, is_opaque)) return false;
    }
    return std::ranges::all_of(command_.parts, [](const CommandPart& part) {
      if (part.written.empty()) return true;
      const Strings words = part.inside(neutral_wrappers);
      return !words.empty() && !js_search(R"([$`{\\])", part.written.front()) && !hides_a_command(words) &&
             std::ranges::all_of(part.assignments, is_harmless_assignment) &&
             !contains_any(part.source.text, {"$'", "${"});
    });
  }

  [[nodiscard]] const Rule* allowing_rule(const CommandPart& part) const {
    Strings spellings = part.spellings_for_allowing();
    if (!contains_any(part.source.text, {"  ", "\t"})) {
      if (const auto* rule = find(Decision::allow, spellings, true)) return rule;
    }
    const Strings words = part.inside(neutral_wrappers);
    if (hides_a_command(words) || (words.front() == "find" && part.has_pattern)) return nullptr;
    if (words.size() > 1 && words[0] == "xargs" && words[1] != "git" && !reads_unseen_names(words) &&
        !spellings.empty() && spellings.back().starts_with("xargs ") &&
        std::ranges::none_of(file_operands({words.begin() + 1, words.end()}), &FileOperand::written))
      spellings.push_back(spellings.back().substr(words[0].size() + 1));
    return find(Decision::allow, spellings, false);
  }

  [[nodiscard]] Permission allow_each_part() const {
    Permission permission{Decision::allow, Ground::read_only};
    const bool plain = command_.is_plain();
    for (const auto& part : command_.parts) {
      if (part.words.empty()) {
        if (!part.targets.empty() || part.assignments.front().starts_with("PATH="))
          return {.part = part.source.text};
      } else if (const auto* rule = allowing_rule(part)) {
        permission.ground = Ground::rule;
        permission.rules.push_back(rule);
      } else if (!plain || reads_unseen_names(part.words)) {
        return {.part = part.source.text};
      } else if (!is_read_only(
                     part.inside(part.words.size() > 1 && part.words[1] == "-k" ? "" : "command timeout"),
                     part.has_pattern)) {
        if (!policy_.accepts_edits() || !is_plain_edit(part.inside("command nice")))
          return {.part = part.source.text};
        if (permission.rules.empty()) permission.ground = Ground::mode;
      }
    }
    return permission;
  }

  const Policy& policy_;
  CommandParts command_;
};

}  // namespace

Permission decide_command(const Policy& policy, const std::string& command, bool leaves_sandbox) {
  const CommandJudge judge(policy, command);
  const bool retries = policy.sandboxed() && leaves_sandbox && policy.allows_unsandboxed_retry();
  const bool sandboxed = policy.sandboxed() && !retries && !judge.is_excluded();
  Permission permission = judge.decide(sandboxed);
  // Being read-only is not enough to leave the sandbox.
  if (retries && permission.ground == Ground::read_only) permission = {};
  permission.sandboxed = sandboxed;
  return permission;
}

}  // namespace guardfuzz::permissions
