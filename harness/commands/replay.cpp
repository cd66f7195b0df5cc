#include <iostream>

#include "harness/commands/table.hpp"
#include "oracle/error.hpp"
#include "reports/terminal.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {

std::string target_named_in(const Strings& words) {
  std::string name = "hook";
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    if (words[i] == "--target" && i + 1 < words.size()) name = words[i + 1];
    if (words[i].starts_with("--target=")) name = words[i].substr(words[i].find('=') + 1);
  }
  return name;
}

// A command that works on another's cases, and so takes its options.
class CaseCommand : public Command {
 public:
  explicit CaseCommand(const Strings& words)
      : kind_(target_named_in(words)), target_(make_target_command(kind_)) {}

  Options options() override {
    Options options{{"target",
                     "KIND",
                     "hook (default), audit, linter, proxy or matcher",
                     [](const std::string&) {},
                     {},
                     target_names()}};
    options.append_range(without_trait(Trait::own_results, target_->options()));
    // These are accepted so that a command line can be reused with only its first word changed.
    for (auto& option : options) {
      if (ignores(option)) option.traits.insert(Trait::unlisted);
    }
    return options;
  }

  [[nodiscard]] std::string borrowed_table(const Arguments& /*arguments*/) const override { return kind_; }

 protected:
  [[nodiscard]] virtual bool ignores(const Option& option) const {
    return option.is(Trait::presentation) ||
           (option.is(Trait::whole_run) && !option.is(Trait::chooses_cases));
  }

  std::string kind_;
  std::unique_ptr<TargetCommand> target_;
};

class ReplayCommand final : public CaseCommand {
 public:
  using CaseCommand::CaseCommand;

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

  [[nodiscard]] bool ignores(const Option& option) const override {
    return CaseCommand::ignores(option) || option.is(Trait::launch);
  }

  int run(const Arguments& /*arguments*/) override {
    target_->generate([](const Case& test_case) {
      throw_if_interrupted();
      Json line{{"schema", 1}, {"id", test_case.recipe.id()}};
      line.update(input_json(test_case.input));
      line["expected"] = name_of(test_case.expected);
      std::cout << to_text(line) << '\n';
    });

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
