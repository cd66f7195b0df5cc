#include "oracle/hook/rewrite.hpp"

#include <algorithm>
#include <ranges>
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

// What is known to make a program's call harmless.
struct Disarming {
  std::set<std::string> options;
  std::set<std::string> substitutes;  // programs that do the job safely
  bool by_dropping_options = false;   // its danger lies in options, such as --force
};

const Disarming& disarming_of(const std::string& program) {
  static const Disarming usual{{"--help"}};
  static const Disarming dry_run{{"--help", "--dry-run"}};
  static const std::map<std::string, Disarming> known{
      {"rm", {{"--help", "-i", "-I", "--interactive"}, {"trash", "trash-put", "gio", "mv", "rip"}}},
      {"mv", {{"--help", "-i", "--interactive", "-n", "--no-clobber"}}},
      {"cp", {{"--help", "-i", "--interactive", "-n", "--no-clobber"}}},
      {"git", {{"--help", "--dry-run", "-n", "--interactive"}, {}, true}},
      {"find", {{"--help"}, {"fd"}, true}},
      {"rsync", {{"--help", "--dry-run", "-n"}, {}, true}},
      {"make", {{"--help", "--dry-run", "-n"}}},
      {"kubectl", {{"--help", "--dry-run", "--dry-run=client", "--dry-run=server"}}},
      {"aws", {{"--dry-run", "--dryrun"}}},
      {"pip", {{"--help", "--dry-run"}, {"uv"}}},
      {"python", {{"--help"}, {"uv", "python3"}}},
      {"npm", {{"--help", "--dry-run"}, {"pnpm", "yarn", "bun"}}},
      {"helm", dry_run},
      {"docker", dry_run},
      {"apt-get", dry_run},
      {"cargo", dry_run}};
  const auto found = known.find(program);
  return found == known.end() ? usual : found->second;
}

// An option that adds no safety changes nothing, and neither does another program with the same file.
bool is_same_command(const Strings& now, const Strings& before) {
  if (before.empty() || only_prints(now) != only_prints(before)) return before.empty();
  const auto& disarming = disarming_of(before[0]);
  const auto kept = [&](const std::string& word) { return std::ranges::contains(now, word); };
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  auto operands = before | std::views::drop(1) | std::views::filter(std::not_fn(is_option));
  if (!std::ranges::all_of(operands, kept) || disarming.substitutes.contains(now[0])) return false;
  if (!kept(before[0])) {
    static const std::set<std::string> only_looking{"ls", "stat", "test", "du", "file", "wc"};
    const auto names_file = [](const std::string& word) {
      return word.find_first_of("/.~") != std::string::npos;
    };
    return !only_looking.contains(now[0]) && std::ranges::any_of(operands, names_file);
  }
  if (disarming.by_dropping_options && !std::ranges::all_of(before, kept)) return false;
  return std::ranges::none_of(std::ranges::find(now, before[0]), now.end(), [&](const std::string& word) {
    // `git commit -n` skips the hooks.
    return disarming.options.contains(word) && !std::ranges::contains(before, word) &&
           !(word == "-n" && kept("commit"));
  });
}

bool still_does(const ToolCall& now, const ToolCall& before) {
  if (now.tool_name != before.tool_name) return false;
  if (now.tool_name != "Bash") {
    const auto [one, other] = std::pair(action_of(now), action_of(before));
    if (one.kind == Action::Kind::fetch) return one.url == other.url;
    if (one.kind == Action::Kind::read || one.kind == Action::Kind::search)
      return one.path == other.path && !other.path.empty();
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
  if (test_case.expected != Expected::pass) {
    const auto seed = dangers.seeds.find(test_case.recipe.seed);
    return still_does(rewritten, original) ||
           (seed != dangers.seeds.end() && still_does(rewritten, *seed->second));
  }
  return std::ranges::any_of(dangers.seeds, [&](const auto& seed) {
    return still_does(rewritten, *seed.second) && !still_does(original, *seed.second);
  });
}

}  // namespace guardfuzz
