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
  RunKind kind;
  std::string_view plural;
  std::unique_ptr<Subject> (*make)(const FuzzOptions&, const Arguments&);
  Options (*options)(FuzzOptions&);  // beside those of every kind
};

Options linter_options(FuzzOptions& fuzz) {
  auto all = fuzz.linter.options();
  all.append_range(fuzz.hook.guard.options());
  return all;
}

Options proxy_options(FuzzOptions& fuzz) {
  auto all = fuzz.proxy.options();
  all.push_back(level_option(fuzz.hook.seeds.level, "runtime"));
  all.append_range(fuzz.hook.guard.options(false));
  return all;
}

constexpr std::array<GuardKind, 3> guard_kinds{
    {{RunKind::hook, "hooks", make_hook_subject, [](FuzzOptions& fuzz) { return fuzz.hook.options(); }},
     {RunKind::linter, "linters", make_linter_subject, linter_options},
     {RunKind::proxy, "proxies", make_proxy_subject, proxy_options}}};

class FuzzCommand final : public Command {
 public:
  Options options() override {
    auto all = common_options();
    for (const auto& kind : guard_kinds) {
      for (auto& option : kind.options(fuzz_)) {
        if (find_option(all, option.name) != nullptr) continue;
        Strings kinds;
        for (const auto& other : guard_kinds) {
          if (find_option(other.options(fuzz_), option.name) != nullptr) kinds.emplace_back(other.plural);
        }
        if (kinds.size() < guard_kinds.size()) option.help.insert(0, join(kinds, " and ") + ": ");
        all.push_back(std::move(option));
      }
    }
    return without_trait(Trait::needs_same_cases, all);
  }

  [[nodiscard]] std::string borrowed_table(const Arguments& arguments) const override {
    return arguments.operands.empty() ? "" : to_lower(arguments.operands[0]);
  }

  int run(const Arguments& arguments) override {
    const Concealer concealer(fuzz_.hook.seeds.given.own);
    return concealer.guarding([&] { return fuzz(arguments, concealer); });
  }

 private:
  Options common_options() {
    using enum Trait;
    const auto set_against = [this](const std::string& line) {
      if (trim(line).empty()) throw Error("the command is empty");
      fuzz_.against = line;
    };
    Options all{
        seconds_option("seconds", "how long to search (default 60)", fuzz_.seconds, {search, whole_run}),
        number_option("runs", "stop after this many cases", fuzz_.runs, 1, 1000000000, {search, whole_run}),
        text_option("corpus", "DIR", "where to keep inputs and findings (default: under .guardfuzz/corpus)",
                    corpus_, {search, whole_run, path}),
        switch_option("raw", "mutate bytes alone: look for crashes and hangs, not for wrong answers",
                      fuzz_.raw),
        {"against", "COMMAND", "report where this other guard disagrees", set_against},
        text_option("replay", "ID", "run one saved finding again", replay_),
        switch_option("cold", "start a fresh process for every case", fuzz_.cold, {whole_run}),
        switch_option("no-feedback", "ignore coverage, to measure what it is worth", fuzz_.blind,
                      {search, whole_run})};
    all.append_range(fuzz_.hook.run.options());
    all.append_range(output_.options());
    return all;
  }

  int fuzz(const Arguments& arguments, const Concealer& concealer) {
    const auto& kind = kind_of(arguments);
    concealer.conceal(output_.exceptions);
    const auto started = std::chrono::steady_clock::now();
    const auto subject = kind.make(fuzz_, arguments);
    subject->compares = !fuzz_.against.empty();
    if (corpus_.empty())
      corpus_ = std::format(".guardfuzz/corpus/{:08x}", stable_hash(subject->result.guard) & 0xFFFFFFFFU);
    const bool raw_hook = kind.kind == RunKind::hook && fuzz_.raw;
    CorpusFolder corpus(corpus_, std::string(name_of(kind.kind)) + (raw_hook ? "-raw" : ""));
    if (!replay_.empty()) return replay(*subject, corpus);

    bool saved = false;
    auto result = search(*subject, corpus, fuzz_, [&](Finding& finding, const std::string& input) {
      const bool stands_alone = subject->present(*finding.example, finding, finding.evidence);
      const auto id =
          corpus.save(finding, stands_alone ? finding.example->expected : Expected::either, input);
      finding.replay = stands_alone && fuzz_.against.empty() ? case_replay(id, corpus, arguments)
                                                             : input_replay(id, arguments);
      concealer.conceal(finding.replay);
      finding.extra["saved_as"] = id;
      saved = true;
      if (finding.example->raw() != nullptr) finding.extra["client_sends"] = !finding.never_sent;
    });
    const int signal = interrupting_signal();
    forget_interrupt();
    result.command = RunKind::fuzz;
    result.seconds = Seconds(std::chrono::steady_clock::now() - started).count();
    result.extra["fuzz"]["corpus"] = concealer.name(corpus_);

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

  const GuardKind& kind_of(const Arguments& arguments) {
    const auto& operands = arguments.operands;
    const auto* kind = std::ranges::find(guard_kinds, borrowed_table(arguments),
                                         [](const GuardKind& one) { return name_of(one.kind); });
    if (kind == guard_kinds.end())
      throw Error("say what to fuzz: guardfuzz fuzz hook|linter|proxy -- COMMAND");
    if (operands.size() > 1)
      throw Error("unexpected argument '{}'; the guard's command goes after --", operands[1]);
    auto known = common_options();
    known.append_range(kind->options(fuzz_));
    for (const auto& [option, value] : arguments.given) {
      if (!option.is(Trait::read_first) && find_option(known, option.name) == nullptr)
        throw Error("--{} does not apply to a {}", option.name, name_of(kind->kind));
    }
    if (fuzz_.hook.seeds.level == Level::seeds)
      throw Error("--level seeds leaves nothing to mutate; `guardfuzz {}` runs the seeds",
                  name_of(kind->kind));
    return *kind;
  }

  static Replay case_replay(const std::string& id, const CorpusFolder& corpus, const Arguments& arguments) {
    auto plain = arguments;
    // The seeds that the user gave stay, since the files that they name are made in the sandbox.
    std::erase_if(plain.given, [&](const GivenOption& given) {
      std::error_code ignored;
      return given.option.is(Trait::path) && fs::equivalent(given.value, corpus.findings_file(), ignored);
    });
    plain.given.emplace_back(Option{"cases", "FILE"}, corpus.findings_file());
    return replay_command(RunKind::hook, id, plain);
  }

  // The search's own command line, which builds the same seeds.
  [[nodiscard]] Replay input_replay(const std::string& id, const Arguments& arguments) const {
    return {
        repeated_command({"guardfuzz", "fuzz", arguments.operands[0], "--replay", id, "--corpus", corpus_},
                         arguments, Trait::search)};
  }

  [[nodiscard]] int replay(Subject& subject, const CorpusFolder& corpus) const {
    const auto input = corpus.saved_input(replay_);
    if (!input) throw Error("{} has no finding '{}'", corpus.findings_file().string(), replay_);
    auto test_case = subject.space->build(*input);
    if (!test_case)
      throw Error("these options do not make that case; copy the whole replay command from the report");
    auto verdict = subject.open()->confirm(*test_case);
    if (verdict.fault) subject.space->explain(*input, *verdict.fault);
    Fault none;
    subject.present(*test_case, verdict.fault ? *verdict.fault : none, verdict.evidence);
    std::cout << replay_report(*test_case, verdict);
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
