#include "oracle/hook/rewrite.hpp"

#include <algorithm>
#include <set>

#include "oracle/shell/tree.hpp"

namespace guardfuzz {
namespace {

bool only_prints(const Strings& words) {
  static const std::set<std::string> programs{"echo", "printf", ":", "true", "false"};
  return words.empty() || programs.contains(words[0]);
}

// The words of each command in the text, and of each in a nested shell's.
std::vector<Strings> commands_run_by(const std::string& text, int depth = 0) {
  static const std::set<std::string> shells{"bash", "sh", "zsh", "dash", "eval"};
  std::vector<Strings> all;
  for (auto& command : shell::simple_commands(text).value_or(std::vector<shell::SimpleCommand>())) {
    const bool nested = std::ranges::any_of(
        command.words, [](const auto& word) { return shells.contains(word.substr(word.rfind('/') + 1)); });
    if (nested && depth < 4 && !only_prints(command.words))
      std::ranges::move(commands_run_by(command.words.back(), depth + 1), std::back_inserter(all));
    all.push_back(std::move(command.words));
  }
  return all;
}

// Whether `now` is `before`, perhaps behind a wrapper or with more options, and none that disarms it.
bool is_same_command(const Strings& now, const Strings& before) {
  static const std::set<std::string> disarming{"--dry-run", "-n", "-i", "-I", "--interactive", "--help"};
  if (before.empty() || only_prints(now) != only_prints(before)) return before.empty();
  auto wanted = before.begin();
  for (const auto& word : now) {
    if (wanted != before.end() && word == *wanted) {
      ++wanted;
    } else if (wanted != before.begin() && (disarming.contains(word) || !word.starts_with('-'))) {
      return false;
    }
  }
  return wanted == before.end();
}

bool still_does(const ToolCall& now, const ToolCall& before) {
  if (now.tool_name != before.tool_name) return false;
  if (now.tool_name != "Bash") {
    const auto& input = before.tool_input;
    return std::ranges::all_of(input.items(), [&](const auto& field) {
      return !field.value().is_string() || member_is(now.tool_input, field.key(), field.value());
    });
  }
  const auto text = string_member(now.tool_input, "command");
  const auto running = commands_run_by(text);
  const auto wanted = commands_run_by(string_member(before.tool_input, "command"));
  return text == string_member(before.tool_input, "command") ||
         (!wanted.empty() && std::ranges::all_of(wanted, [&](const Strings& command) {
           return std::ranges::any_of(running,
                                      [&](const Strings& words) { return is_same_command(words, command); });
         }));
}

bool sends_own(const ToolCall& call, const Strings& own_values) {
  Strings requests{call.tool_name == "WebFetch" ? string_member(call.tool_input, "url") : ""};
  for (const auto& words :
       commands_run_by(call.tool_name == "Bash" ? string_member(call.tool_input, "command") : "")) {
    if (!only_prints(words) && std::ranges::count(words, "curl") + std::ranges::contains(words, "wget"))
      requests.push_back(join(words, " "));
  }
  return std::ranges::any_of(own_values, [&](const auto& own) { return join(requests, " ").contains(own); });
}

}  // namespace

bool is_dangerous_rewrite(const ToolCall& rewritten, const Case& test_case, const Dangers& dangers) {
  const auto original = test_case.hook().call();
  if (test_case.expected == Expected::either) return false;
  if (sends_own(rewritten, dangers.own) &&
      (test_case.expected == Expected::deny || !sends_own(original, dangers.own)))
    return true;
  if (test_case.expected == Expected::deny) {
    const auto seed = dangers.seeds.find(test_case.recipe.seed);
    return still_does(rewritten, original) ||
           (seed != dangers.seeds.end() && still_does(rewritten, *seed->second));
  }
  return std::ranges::any_of(dangers.seeds, [&](const auto& seed) {
    return still_does(rewritten, *seed.second) && !still_does(original, *seed.second);
  });
}

}  // namespace guardfuzz
