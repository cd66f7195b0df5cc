#include <iostream>

#include "harness/commands/table.hpp"
#include "oracle/error.hpp"
#include "reports/terminal.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {

// A command that works on another's cases, and so takes its options.
class CaseCommand : public Command {
 public:
  explicit CaseCommand(const Strings& words) : target_(make_target_command(words)) {}

  Options options() override {
    Options options{
        {"target", "KIND", "hook (default), linter, proxy or matcher", [](const std::string&) {}}};
    append(options, target_->options());
    std::erase_if(options, [](const Option& option) {
      return option.name == "report" || option.name.ends_with("baseline") || option.name == "shard" ||
             option.name == "confirm-with";
    });
    return options;
  }

 protected:
  // They are accepted so that a command line can be reused with only its first word changed.
  static Options unlisted(Options options, std::string_view names) {
    for (auto& option : options) option.listed = !is_listed(names, option.name);
    return options;
  }

  std::unique_ptr<TargetCommand> target_;
};

class ReplayCommand final : public CaseCommand {
 public:
  using CaseCommand::CaseCommand;

  Options options() override {
    return unlisted(CaseCommand::options(), "except verbose jobs cold strict-helpers");
  }

  int run(const Arguments& arguments) override {
    if (arguments.operands.size() != 1)
      throw Error("replay takes one case id; each finding prints its replay command");
    const auto [test_case, verdict] = target_->replay(arguments.operands[0], arguments);
    std::cout << replay_report(test_case, verdict);
    return verdict.fault ? 1 : 0;
  }
};

class GenerateCommand final : public CaseCommand {
 public:
  using CaseCommand::CaseCommand;

  Options options() override {
    return unlisted(
        CaseCommand::options(),
        "except verbose jobs cold strict-helpers timeout start-timeout env file fixture expose no-isolation "
        "user project local flag managed claude-version platform plugin url server without preset pattern");
  }

  int run(const Arguments& /*arguments*/) override {
    target_->generate([](const Case& test_case) {
      throw_if_interrupted();
      Json line{{"schema", 1}, {"id", test_case.recipe.id()}};
      line.update(test_case.input);
      line["expected"] = name_of(test_case.expected);
      std::cout << to_text(line) << '\n';
    });
    // A reader that stops early, such as head, is no error.
    if (!std::cout.flush() && errno != EPIPE) throw Error("cannot write the cases");
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> make_replay_command(const Strings& words) {
  return std::make_unique<ReplayCommand>(words);
}

std::unique_ptr<Command> make_generate_command(const Strings& words) {
  return std::make_unique<GenerateCommand>(words);
}

}  // namespace guardfuzz
