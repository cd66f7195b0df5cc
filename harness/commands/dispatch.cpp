#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <format>
#include <iostream>

#include "harness/cli/configuration.hpp"
#include "harness/cli/parse.hpp"
#include "harness/commands/survey.hpp"
#include "harness/commands/table.hpp"
#include "oracle/error.hpp"
#include "reports/formats.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {

using Takes = CommandEntry::Takes;

std::string overview() {
  std::string text =
      "guardfuzz tests the guards around Claude Code: hooks, settings linters and egress proxies.\n\n"
      "Usage: guardfuzz COMMAND [options]\n\n";
  for (const auto& entry : command_table()) text += std::format("  {:<11} {}\n", entry.name, entry.summary);
  return text +
         "\nStart with: guardfuzz hook -- python3 .claude/hooks/guard.py\n"
         "`guardfuzz COMMAND --help` lists a command's options; `guardfuzz --version` prints the version.\n"
         "Exit status: 0 clean, 1 findings, 2 usage or set-up error.\n";
}

bool is_help(const std::string& word) { return word == "--help" || word == "-h"; }

void check_names(const Configuration& configuration, const std::filesystem::path& path) {
  const auto table = command_table();
  for (const auto& [name, entries] : configuration) {
    const auto command = std::ranges::find(table, name, &CommandEntry::name);
    if (command == table.end())
      throw Error("{}:{}: [{}] is not a guardfuzz command", path.string(), entries.front().line, name);
    const auto options = command->make({})->options();
    for (const auto& entry : entries) {
      const auto* option = find_option(options, entry.name);
      const bool known = entry.name.empty() || option != nullptr ||
                         (entry.name == guard_key && command->takes(Takes::guard));
      if (option != nullptr && option->is(Trait::command_line_only))
        throw Error("{}:{}: {} would accept every regression, so give it on the command line", path.string(),
                    entry.line, entry.name);
      if (!known)
        throw Error("{}:{}: {} is not an option; see guardfuzz {} --help", path.string(), entry.line,
                    entry.name, name);
    }
  }
}

int dispatch(const Strings& words) {
  if (words.empty()) {
    const auto survey = survey_project();
    std::cerr << (survey.empty() ? overview() : survey);
    return 2;
  }
  if (is_help(words[0]) || words[0] == "--version") {
    std::cout << (is_help(words[0]) ? overview() : std::format("guardfuzz {}\n", version()));
    return 0;
  }
  const auto table = command_table();
  const auto entry = std::ranges::find(table, words[0], &CommandEntry::name);
  if (entry == table.end()) throw Error("unknown command '{}'; see guardfuzz --help", words[0]);

  const Strings rest(words.begin() + 1, words.end());
  const auto command = entry->make(rest);
  ConfigurationChoice choice;
  const auto options = options_of(*entry, *command, choice);
  if (std::any_of(rest.begin(), std::ranges::find(rest, "--"), is_help)) {
    std::cout << std::format("{}.\n\nUsage: guardfuzz {} {}\n\n{}", entry->summary, entry->name, entry->usage,
                             describe_options(options));
    return 0;
  }
  Arguments arguments;
  try {
    arguments = parse_words(options, rest);
  } catch (const Error& error) {
    throw Error("{}; see guardfuzz {} --help", error.what(), entry->name);
  }
  const bool takes_guard = entry->takes(Takes::guard);
  if (!entry->takes(Takes::operands) && !arguments.operands.empty()) {
    throw Error(
        "unexpected argument '{}'; {}", arguments.operands[0],
        takes_guard ? "the guard's command goes after --"
        : std::ranges::any_of(options, [](const Option& option) { return option.is(Trait::names_guard); })
            ? "name a file with its scope, as in --project FILE"
            : std::format("see guardfuzz {} --help", entry->name));
  }
  if (!takes_guard && !arguments.guard.empty())
    throw Error("{} runs no command, so nothing goes after --", entry->name);
  const auto apply_given = [&](bool first) {
    for (const auto& [option, value] : arguments.given) {
      if (option.is(Trait::read_first) == first) apply_option(option, value, "--" + option.name);
    }
  };
  apply_given(true);
  if (const auto file = entry->takes(Takes::configuration) ? choice.read() : std::nullopt) {
    check_names(file->tables, file->path);
    apply_configuration(*file, {command->borrowed_table(arguments), std::string(entry->name)}, options,
                        arguments);
  }
  apply_given(false);
  return command->run(arguments);
}

}  // namespace

int run_command_line(const Strings& words) {
  watch_for_interrupts();
  try {
    const int status = dispatch(words);
    // A reader that stops early, such as head, is no error.
    struct stat output{};
    if (!std::cout.flush() &&
        (::fstat(STDOUT_FILENO, &output) != 0 || (!S_ISFIFO(output.st_mode) && !S_ISSOCK(output.st_mode))))
      throw Error("cannot write to standard output");
    return status;
  } catch (const Interrupted&) {
    std::cerr << "guardfuzz: interrupted\n";
    return 128 + interrupting_signal();
  } catch (const std::exception& error) {
    std::cerr << "guardfuzz: " << join(mapped(split(error.what(), '\n'), printable), "\n") << '\n';
    return 2;
  }
}

}  // namespace guardfuzz
