#include <algorithm>
#include <iostream>

#include "harness/commands/commands.hpp"
#include "harness/fuzz/search.hpp"
#include "harness/hook/conceal.hpp"
#include "oracle/error.hpp"
#include "reports/terminal.hpp"
#include "targets/linter/linter_target.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace fuzz_command {

struct GuardKind {
  std::string_view name;
  std::unique_ptr<Subject> (*make)(const FuzzOptions&, const Arguments&);
};
constexpr std::array<GuardKind, 3> guard_kinds{
    {{"hook", make_hook_subject}, {"linter", make_linter_subject}, {"proxy", make_proxy_subject}}};

Arguments without_options(Arguments arguments, const Strings& names) {
  std::erase_if(arguments.given,
                [&](const auto& option) { return std::ranges::count(names, option.first) > 0; });
  return arguments;
}

class FuzzCommand final : public Command {
 public:
  Options options() override {
    Options all{
        seconds_option("seconds", "how long to search (default 60)", fuzz_.seconds),
        number_option("runs", "stop after this many cases", fuzz_.runs, 1, UINT64_MAX),
        text_option("corpus", "DIR", "where to keep inputs and findings (default: under .guardfuzz/corpus)",
                    corpus_),
        switch_option("raw", "mutate a hook's payload as bytes; linters and proxies always get bytes",
                      fuzz_.raw),
        text_option("against", "COMMAND", "report where this other guard disagrees", fuzz_.against),
        text_option("replay", "ID", "run one saved finding again", replay_),
        switch_option("cold", "start a fresh process for every case", fuzz_.cold),
        switch_option("no-feedback", "ignore coverage, to measure what it is worth", fuzz_.blind),
        text_option("preset", "NAME", "a known linter: " + join(linter_preset_names(), ", "), fuzz_.preset)};
    append(all, fuzz_.hook.options());
    append(all, output_.options());
    // These need the same cases in every run.
    std::erase_if(all, [](const Option& option) {
      return option.name == "shard" || option.name.ends_with("baseline");
    });
    return all;
  }

  int run(const Arguments& arguments) override {
    const Concealer concealer(fuzz_.hook.seeds.given.own);
    try {
      return fuzz(arguments, concealer);
    } catch (const Error& error) {
      throw Error("{}", concealer.name(error.what()));
    }
  }

 private:
  int fuzz(const Arguments& arguments, const Concealer& concealer) {
    const auto& kind = kind_of(arguments);
    const auto started = std::chrono::steady_clock::now();
    auto revealed = arguments;
    for (auto& word : revealed.guard) word = concealer.reveal(word);
    for (auto& [expected, command] : fuzz_.hook.seeds.commands) command = concealer.reveal(command);
    const auto subject = kind.make(fuzz_, revealed);
    if (corpus_.empty())
      corpus_ = fmt::format(".guardfuzz/corpus/{:08x}", stable_hash(subject->result.guard) & 0xFFFFFFFFU);
    const bool raw_hook = kind.name == "hook" && fuzz_.raw;
    CorpusFolder corpus(corpus_, std::string(kind.name) + (raw_hook ? "-raw" : ""));
    if (!replay_.empty()) return replay(*subject, corpus);

    auto result = search(*subject, corpus, fuzz_, [&](Finding& finding, const std::string& input) {
      const bool stands_alone = subject->present(finding) && finding.example->input.contains("tool_name");
      corpus.save(finding, stands_alone ? finding.example->expected : Expected::either, input);
      const auto id = CorpusFolder::id_of(finding);
      finding.replay =
          concealer.name(stands_alone && fuzz_.against.empty() ? case_replay(id, corpus, arguments)
                                                               : input_replay(id, arguments));
      finding.extra["saved_as"] = id;
      if (finding.example->input.contains("raw"))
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
        concealer.name(saved ? fmt::format("The findings are saved in {}.", corpus.findings_file().string())
                             : fmt::format("The next search resumes from {}.", corpus_)));
    if (saved) std::ranges::copy(subject->notes_on_findings, std::back_inserter(result.notes));
    if (result.findings.empty() && signal == 0 && !subject->unproven.empty())
      throw Error("{}", subject->unproven);
    if (result.cases.empty() && signal == 0) throw Error("no case ran; raise --seconds");
    const int status = publish(std::move(result), output_);
    return signal == 0 ? status : 128 + signal;
  }

  const GuardKind& kind_of(const Arguments& arguments) {
    const auto& operands = arguments.operands;
    const auto* kind =
        std::ranges::find(guard_kinds, operands.empty() ? "" : to_lower(operands[0]), &GuardKind::name);
    if (kind == guard_kinds.end())
      throw Error("say what to fuzz: guardfuzz fuzz hook|linter|proxy --seconds N -- COMMAND");
    if (operands.size() > 1)
      throw Error("unexpected argument '{}'; the guard's command goes after --", operands[1]);
    auto for_hooks = fuzz_.hook.seeds.options();
    append(for_hooks, fuzz_.hook.source.options());
    for (const auto& [name, value] : arguments.given) {
      const bool misplaced =
          (kind->name != "hook" && std::ranges::count(for_hooks, name, &Option::name) > 0) ||
          (kind->name != "linter" && name == "preset") || (kind->name == "proxy" && name == "no-isolation");
      if (misplaced) throw Error("--{} does not apply to a {}", name, kind->name);
    }
    if (fuzz_.hook.seeds.level == Level::seeds)
      throw Error("--level seeds leaves nothing to mutate; `guardfuzz hook` runs the seeds");
    return *kind;
  }

  static std::string case_replay(const std::string& id, const CorpusFolder& corpus,
                                 const Arguments& arguments) {
    auto plain = without_options(arguments, {"seconds", "runs", "corpus", "no-feedback", "seed"});
    // The seeds that the user gave stay, since the files that they name are made in the sandbox.
    std::erase_if(plain.given, [&](const auto& option) {
      return option.first == "cases" && fs::equivalent(option.second, corpus.findings_file());
    });
    plain.given.emplace_back("cases", corpus.findings_file());
    return replay_command("hook", id, plain);
  }

  // The search's own command line, which builds the same seeds.
  [[nodiscard]] std::string input_replay(const std::string& id, const Arguments& arguments) const {
    Strings words{"guardfuzz", "fuzz", arguments.operands[0], "--replay", id, "--corpus", corpus_};
    const Strings irrelevant{"seconds", "runs",    "corpus", "no-feedback",
                             "report",  "verbose", "jobs",   "except"};
    for (const auto& [name, value] : without_options(arguments, irrelevant).given) {
      words.push_back("--" + name);
      if (!value.empty()) words.push_back(name == "env" ? env_for_storage(value) : value);
    }
    if (!arguments.guard.empty()) words.emplace_back("--");
    words.insert(words.end(), arguments.guard.begin(), arguments.guard.end());
    return shell_join(words);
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
