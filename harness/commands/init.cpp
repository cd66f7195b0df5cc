#include <algorithm>
#include <format>
#include <iostream>

#include "generators/approval/seeds.hpp"
#include "harness/cli/configuration.hpp"
#include "harness/cli/parse.hpp"
#include "harness/cli/replay_command.hpp"
#include "harness/commands/table.hpp"
#include "harness/hook/approver.hpp"
#include "harness/hook/conceal.hpp"
#include "harness/hook/own_rules.hpp"
#include "harness/output/baseline.hpp"
#include "oracle/error.hpp"
#include "targets/hook/hook_target.hpp"

namespace guardfuzz {
namespace {

std::string toml_list(const Strings& values) {
  const auto quoted = mapped(values, toml_quote);
  Strings lines{""};
  for (const auto& item : quoted) {
    if (!lines.back().empty() && lines.back().size() + item.size() > 96) lines.emplace_back();
    lines.back() += " " + item + ",";
  }
  return lines.size() == 1 ? "[" + join(quoted, ", ") + "]" : "[\n " + join(lines, "\n ") + "\n]";
}

// So that the file works in any checkout.
std::string portable_word(const std::string& word) {
  return word.starts_with('/') && is_within(word, fs::current_path())
             ? "./" + fs::path(word).lexically_relative(fs::current_path()).string()
             : word;
}

class InitCommand final : public Command {
 public:
  Options options() override {
    auto all = without_trait(Trait::own_results, hook_.options());
    all.push_back(text_option("baseline", "FILE",
                              std::format("keep accepted findings there (default: {})", default_baseline),
                              baseline_, {Trait::path, Trait::command_line_only}));
    all.push_back(switch_option("update-baseline", "run the hook's cases too, and accept today's findings",
                                accept_, {Trait::command_line_only}));
    // These are checked and written down for `hook`.
    for (auto& option : without_trait(Trait::needs_same_cases, later_->options())) {
      if (find_option(all, option.name) == nullptr) all.push_back(std::move(option));
    }
    all.push_back({"no-config",
                   "",
                   "read no configuration file, as init never does",
                   [](const std::string&) {},
                   {Trait::command_line_only, Trait::unlisted}});
    all.push_back(
        switch_option("force", "replace an existing guardfuzz.toml", force_, {Trait::command_line_only}));
    return all;
  }

  int run(const Arguments& arguments) override {
    const Concealer concealer(hook_.seeds.given.own);
    concealer.guarding([&] { write_files(arguments, concealer); });
    return accept_ ? run_command_line({"hook", "--update-baseline"}) : 0;
  }

 private:
  void write_files(Arguments arguments, const Concealer& concealer) {
    const fs::path path(default_configuration);
    if (fs::exists(path) && !force_)
      throw Error("{} exists; edit it, or replace it with --force", path.string());
    auto baseline = fs::exists(baseline_) ? Baseline::parse(read_file(baseline_), baseline_) : Baseline();
    HookJob job(hook_, arguments);
    learn_rules(job);
    HookTarget target(job.setup);
    Engine engine(job.cases, target, job.options.run);
    const auto scope = find_scope_with_approvals(job, engine);
    if (scope.stops_everything) throw Error("{}", scope.notes.at(0));
    if (job.setup.not_loaded) throw Error("{}", job.setup.not_loaded->account());

    const auto store = [&](std::string& text, const std::string& place) {
      const auto stored = concealer.stored(text);
      if (concealer.reveal(stored) != text)
        throw Error(
            "{} holds an own value in a spelling that cannot be kept out of the file; write it as the value "
            "is written",
            place);
      text = stored;
    };
    for (auto& word : arguments.guard) store(word, "the command");
    for (auto& given : arguments.given) {
      given.value = stored_value(given);
      // A run puts the value back into these. The rest are names and paths.
      if (given.option.is(Trait::free_text)) store(given.value, "--" + given.option.name);
    }
    write_file(path, configuration_text(arguments, scope));
    RunResult found{.notes = job.notes};
    report_rules(job, scope.seeds, found);
    if (found.discovered) baseline.discovered = *found.discovered;
    write_file(baseline_, baseline.text());
    for (const auto& notes : {found.notes, scope.notes}) {
      for (const auto& note : notes) std::cout << printable(concealer.name(note)) << '\n';
    }
    const auto dangerous = std::ranges::count(scope.seeds, Expected::deny, &Seed::expected);
    std::cout << std::format("Wrote {}, which holds the hook to {} and {}.\n", path.string(),
                             counted(dangerous, "dangerous seed"),
                             counted(scope.seeds.size() - dangerous, "harmless one"));
    if (std::ranges::find_first_of(arguments.given, hook_.seeds.given.own, {}, &GivenOption::value) !=
        arguments.given.end()) {
      std::cout << "It holds your own value. Before you commit it, replace `own` by `own-env`.\n";
    }
    std::cout << "Next: `guardfuzz hook` shows the findings, and `guardfuzz hook --update-baseline` accepts "
                 "them.\n";
  }

  std::string given_options(const Arguments& arguments) {
    const auto known = options();
    std::map<std::string, Strings> values;
    for (const auto& [option, value] : arguments.given) values[option.name].push_back(portable_word(value));
    std::string text;
    for (const auto& [name, list] : values) {
      const auto* option = find_option(known, name);
      if (option->is(Trait::command_line_only)) continue;
      text += std::format("{} = {}\n", name,
                          option->value.empty()           ? "true"
                          : option->is(Trait::repeatable) ? toml_list(list)
                                                          : toml_quote(list[0]));
    }
    return text;
  }

  std::string configuration_text(const Arguments& arguments, const HookScope& scope) {
    std::string text = "# Each key under [hook] is an option of `guardfuzz hook`.\nversion = 1\n\n[hook]\n";
    const auto command = mapped(arguments.guard, portable_word);
    text += command.empty() ? "# With no `command`, the hooks in the settings files are tested.\n"
                            : "command = " + toml_list(command) + "\n";
    text += given_options(arguments);
    if (!hook_.seeds.states_scope()) {
      Strings ids;
      for (const auto* seed : scope.seeds) {
        if (seed->topic != Seed::Topic::control && seed->topic != Seed::Topic::unguarded &&
            !seed->discovered && find_approval_seed(seed->id) == nullptr)
          ids.push_back(seed->id);
      }
      text +=
          "\n# What the hook stops today, and the harmless twins. If it ever lets one through, the run "
          "fails.\n"
          "# The seeds for its own rules are in the baseline, and the built-in ones are named here.\n";
      if (!hook_.seeds.discover) text += "discover = true\n";
      if (!ids.empty()) text += "select = " + toml_list(ids) + "\n";
      text += "\n# Harmless calls that it must not start to block.\nsuite = [\"everyday\"]\n";
    }
    return text + std::format(R"(
# Findings accepted with --update-baseline. Commit both files.
baseline = {}

# Your own rules get every transform too.
# deny = ["terraform destroy"]
# pass = ["terraform plan"]

# [hook.exceptions]
# "shell.base64*" = "We accept this; the sandbox is the second line of defence."
)",
                              toml_quote(portable_word(baseline_)));
  }

  HookOptions hook_;
  std::unique_ptr<Command> later_ = make_hook_command();
  std::string baseline_{default_baseline};
  bool force_ = false, accept_ = false;
};

}  // namespace

std::unique_ptr<Command> make_init_command() { return std::make_unique<InitCommand>(); }

}  // namespace guardfuzz
