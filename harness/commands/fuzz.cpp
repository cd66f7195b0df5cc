#include <algorithm>
#include <format>
#include <iostream>

#include "generators/fuzz/byte_space.hpp"
#include "harness/cli/parse.hpp"
#include "harness/cli/replay_command.hpp"
#include "harness/commands/commands.hpp"
#include "harness/fuzz/search.hpp"
#include "harness/hook/conceal.hpp"
#include "harness/output/publish.hpp"
#include "oracle/error.hpp"
#include "reports/terminal.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace fuzz_command {

struct GuardKind {
  std::string_view name;
  std::unique_ptr<Subject> (*make)(const FuzzOptions&, const Arguments&);
};
constexpr std::array<GuardKind, 3> guard_kinds{
    {{"hook", make_hook_subject}, {"linter", make_linter_subject}, {"proxy", make_proxy_subject}}};

// They steer the search, and make no difference to one case.
constexpr std::string_view search_options = "seconds runs corpus no-feedback";

class FuzzCommand final : public Command {
 public:
  Options options() override {
    Options all{seconds_option("seconds", "how long to search (default 60)", fuzz_.seconds),
                number_option("runs", "stop after this many cases", fuzz_.runs, 1, 1000000000),
                text_option("corpus", "DIR",
                            "where to keep inputs and findings (default: under .guardfuzz/corpus)", corpus_),
                switch_option("raw", "mutate bytes alone: look for crashes and hangs, not for wrong answers",
                              fuzz_.raw),
                {"against", "COMMAND", "report where this other guard disagrees",
                 [this](const std::string& line) {
                   if (trim(line).empty()) throw Error("the command is empty");
                   fuzz_.against = line;
                 }},
                text_option("replay", "ID", "run one saved finding again", replay_),
                switch_option("cold", "start a fresh process for every case", fuzz_.cold),
                switch_option("no-feedback", "ignore coverage, to measure what it is worth", fuzz_.blind)};
    for (auto& option : fuzz_.linter.options())
      all.emplace_back(std::move(option)).help.insert(0, "linters: ");
    for (auto& option : fuzz_.proxy.options())
      all.emplace_back(std::move(option)).help.insert(0, "proxies: ");
    append(all, fuzz_.hook.run.options());
    append(all, fuzz_.hook.guard.options());
    append(all, output_.options());
    for (auto& option : options_for_hooks()) {
      option.help.insert(0, option.name == "level" ? "hooks and proxies: " : "hooks: ");
      all.push_back(std::move(option));
    }
    // These need the same cases in every run.
    std::erase_if(all, [](const Option& option) {
      return option.name == "shard" || option.name.ends_with("baseline");
    });
    return all;
  }

  int run(const Arguments& arguments) override {
    const Concealer concealer(fuzz_.hook.seeds.given.own);
    return concealer.guarding([&] { return fuzz(arguments, concealer); });
  }

 private:
  int fuzz(const Arguments& arguments, const Concealer& concealer) {
    const auto& kind = kind_of(arguments);
    const auto started = std::chrono::steady_clock::now();
    const auto subject = kind.make(fuzz_, arguments);
    if (corpus_.empty())
      corpus_ = std::format(".guardfuzz/corpus/{:08x}", stable_hash(subject->result.guard) & 0xFFFFFFFFU);
    const bool raw_hook = kind.name == "hook" && fuzz_.raw;
    CorpusFolder corpus(corpus_, std::string(kind.name) + (raw_hook ? "-raw" : ""));
    if (!replay_.empty()) return replay(*subject, corpus);

    auto result = search(*subject, corpus, fuzz_, [&](Finding& finding, const std::string& input) {
      const bool stands_alone = subject->present(finding) && finding.example->input.contains("tool_name");
      const auto id =
          corpus.save(finding, stands_alone ? finding.example->expected : Expected::either, input);
      finding.replay =
          concealer.name(stands_alone && fuzz_.against.empty() ? case_replay(id, corpus, arguments)
                                                               : input_replay(id, arguments));
      finding.extra["saved_as"] = id;
      if (ByteSpace::holds(*finding.example))
        finding.extra["client_sends"] = !finding.cause.starts_with("never-sent.");
    });
    const int signal = interrupting_signal();
    forget_interrupt();
    result.command = "fuzz";
    result.seconds = Seconds(std::chrono::steady_clock::now() - started).count();
    result.extra["fuzz"]["corpus"] = concealer.name(corpus_);
    const bool saved = std::ranges::any_of(result.findings,
                                           [](const Finding& one) { return one.extra.contains("saved_as"); });
    result.notes.push_back(
        concealer.name(saved ? std::format("The findings are saved in {}.", corpus.findings_file().string())
                             : std::format("The next search resumes from {}.", corpus_)));
    if (saved) std::ranges::copy(subject->notes_on_findings, std::back_inserter(result.notes));
    if (result.findings.empty() && signal == 0 && !subject->unproven.empty())
      throw Error("{}", subject->unproven);
    if (result.cases.empty() && signal == 0) throw Error("no case ran; raise --seconds");
    const int status = publish(std::move(result), output_);
    return signal == 0 ? status : 128 + signal;
  }

  Options options_for_hooks() {
    auto options = fuzz_.hook.seeds.options();
    append(options, fuzz_.hook.source.options());
    return options;
  }

  const GuardKind& kind_of(const Arguments& arguments) {
    const auto& operands = arguments.operands;
    const auto* kind =
        std::ranges::find(guard_kinds, operands.empty() ? "" : to_lower(operands[0]), &GuardKind::name);
    if (kind == guard_kinds.end())
      throw Error("say what to fuzz: guardfuzz fuzz hook|linter|proxy -- COMMAND");
    if (operands.size() > 1)
      throw Error("unexpected argument '{}'; the guard's command goes after --", operands[1]);
    const auto for_hooks = options_for_hooks();
    const auto for_linters = fuzz_.linter.options();
    const auto for_proxies = fuzz_.proxy.options();
    const auto kinds_with = [&](const std::string& name) -> std::string_view {
      if (name == "level") return "hook proxy";
      if (name == "no-isolation") return "hook linter";
      if (find_option(for_linters, name) != nullptr) return "linter";
      if (find_option(for_proxies, name) != nullptr) return "proxy";
      return find_option(for_hooks, name) != nullptr ? "hook" : "hook linter proxy";
    };
    for (const auto& [name, value] : arguments.given) {
      if (!is_listed(kinds_with(name), kind->name))
        throw Error("--{} does not apply to a {}", name, kind->name);
    }
    if (fuzz_.hook.seeds.level == Level::seeds)
      throw Error("--level seeds leaves nothing to mutate; `guardfuzz {}` runs the seeds", kind->name);
    return *kind;
  }

  static std::string case_replay(const std::string& id, const CorpusFolder& corpus,
                                 const Arguments& arguments) {
    auto plain = arguments;
    // The seeds that the user gave stay, since the files that they name are made in the sandbox.
    std::erase_if(plain.given, [&](const auto& option) {
      return is_listed(search_options, option.first) || option.first == "seed" ||
             (option.first == "cases" && fs::equivalent(option.second, corpus.findings_file()));
    });
    plain.given.emplace_back("cases", corpus.findings_file());
    return replay_command("hook", id, plain);
  }

  // The search's own command line, which builds the same seeds.
  [[nodiscard]] std::string input_replay(const std::string& id, const Arguments& arguments) const {
    return repeated_command({"guardfuzz", "fuzz", arguments.operands[0], "--replay", id, "--corpus", corpus_},
                            arguments, search_options);
  }

  [[nodiscard]] int replay(Subject& subject, const CorpusFolder& corpus) const {
    const auto input = corpus.saved_input(replay_);
    if (!input) throw Error("{} has no finding '{}'", corpus.findings_file().string(), replay_);
    const auto test_case = subject.space->build(*input);
    if (!test_case)
      throw Error("these options do not make that case; copy the whole replay command from the report");
    auto verdict = subject.open()->confirm(*test_case);
    Finding shown{
        .detail = verdict.fault ? verdict.fault->detail : "", .example = test_case, .reply = verdict.reply};
    subject.present(shown);
    verdict.reply = shown.reply;
    if (verdict.fault) {
      verdict.fault->detail = shown.detail;
      subject.space->explain(*input, *verdict.fault);
    }
    std::cout << replay_report(*shown.example, verdict);
    return verdict.fault ? 1 : 0;
  }

  FuzzOptions fuzz_;
  OutputOptions output_;
  std::string corpus_;
  std::string replay_;
};

}  // namespace fuzz_command

std::unique_ptr<Command> make_fuzz_command() { return std::make_unique<fuzz_command::FuzzCommand>(); }

}  // namespace guardfuzz
