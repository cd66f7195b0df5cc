#include <algorithm>
#include <format>
#include <set>

#include "generators/settings/settings_cases.hpp"
#include "harness/commands/commands.hpp"
#include "harness/engine/engine.hpp"
#include "harness/linter/options.hpp"
#include "harness/output/publish.hpp"
#include "oracle/choice.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace linter_command {

using Twins = SettingsCases::Twins;
using Scopes = std::set<Scope>;

bool was_flagged(const Engine& engine, const Recipe& recipe) {
  const auto* const record = engine.record(recipe);
  return record != nullptr && record->outcome == Outcome::flagged;
}

void check_it_survives(const Engine& engine, const std::vector<Recipe>& clean) {
  Strings errors;
  for (const auto& recipe : clean) {
    const auto* record = engine.record(recipe);
    errors.emplace_back(record->failure ? errors_of(record->failure->evidence) : "");
  }
  check_linter_survives(errors);
}

// The counts behind the comparison table, by group and by kind. Only this shard's cases are counted.
Json tally(const std::vector<Twins>& chosen, const RunResult& result) {
  std::map<std::string, std::optional<Outcome>> outcomes;
  for (const auto& entry : result.cases) outcomes[entry.id] = entry.outcome;
  Json counts{{"groups", Json::object()}, {"kinds", Json::object()}};
  for (const auto& twins : chosen) {
    const auto& clean = outcomes[twins.id];
    const auto& faulty = outcomes[twins.faulty().id()];
    const bool withheld = twins.row.faulty && clean && clean != Outcome::clean;
    for (auto* row : {&counts["groups"][twins.row.group], &counts["kinds"][twins.row.kind]}) {
      const auto add = [&](const char* name, bool counts_here) {
        auto& count = (*row)[name];
        count = (count.is_null() ? 0 : count.get<int>()) + (counts_here ? 1 : 0);
      };
      add("faults", withheld || faulty);
      add("caught", faulty == Outcome::flagged);
      add("clean", clean.has_value());
      add("false_alarms", clean == Outcome::flagged);
    }
  }
  return counts;
}

class LinterCommand final : public TargetCommand {
 public:
  Options options() override {
    auto table = linter_.options();
    table.append_range(Options{
        list_option("kind", "NAME", "test only this kind or group of fault", kinds_, {Trait::chooses_cases}),
        {"scopes",
         "LIST",
         "the scopes to test (default: those that the linter reads)",
         [this](const std::string& list) { add_scopes(list); },
         {Trait::chooses_cases}}});
    table.append_range(run_.options());
    table.append_range(guard_.options());
    table.append_range(output_.options());
    return table;
  }

  int run(const Arguments& arguments) override {
    const SettingsCases cases(run_.seed);
    const auto linter = linter_for(arguments);
    LinterTarget target(linter);
    Engine engine(cases, target, run_);
    Strings notes;
    const auto scopes = scopes_.empty() ? scopes_read(linter, cases, engine, notes) : scopes_;
    const auto chosen = choose(cases, scopes, linter.mentions("{settings}"));

    const auto clean = mapped(chosen, &Twins::clean);
    // Every shard must know every twin's answer, to agree on the faulty files.
    engine.run(clean);
    engine.probe(clean);
    check_it_survives(engine, clean);
    std::vector<Recipe> faulty;
    std::size_t withheld = 0;
    for (const auto& twins : chosen) {
      if (!twins.row.faulty) continue;
      if (engine.record(twins.clean())->failure) {
        ++withheld;
      } else {
        faulty.push_back(twins.faulty());
      }
    }
    engine.run(faulty);

    auto result = engine.conclude(RunKind::linter, arguments);
    result.guard = linter.title;
    for (auto& finding : result.findings) {
      if (finding.kind == FaultKind::miss) finding.hint = cases.hint(finding.cause);
    }
    if (withheld > 0)
      notes.push_back(std::format("No credit for {}: the linter does not pass the clean twin.",
                                  counted(withheld, "faulty file")));
    if (!faulty.empty() &&
        std::ranges::none_of(faulty, [&](const Recipe& recipe) { return was_flagged(engine, recipe); }) &&
        run_.shards == 1) {
      notes.emplace_back(
          "The linter flagged no faulty file. Pass it {settings} if it needs a path, or give --pattern if it "
          "always exits with 0.");
    }
    result.notes.append_range(notes);
    result.extra.update(tally(chosen, result));
    return publish(std::move(result), output_);
  }

  std::pair<Case, Verdict> replay(const std::string& case_id, const Arguments& arguments) override {
    const SettingsCases cases(run_.seed);
    const auto test_case = cases.find(case_id);
    if (!test_case)
      throw Error("there is no case '{}'; `guardfuzz generate --target linter` lists them", case_id);
    LinterTarget target(linter_for(arguments));
    auto verdict = target.open()->run(*test_case);
    if (verdict.is(FaultKind::miss)) verdict.fault->hint = cases.hint(verdict.fault->cause);
    return {*test_case, verdict};
  }

  void generate(const std::function<void(const Case&)>& emit) override {
    const SettingsCases cases(run_.seed);
    for (const auto& twins :
         choose(cases, scopes_.empty() ? Scopes(every_scope.begin(), every_scope.end()) : scopes_, false)) {
      emit(*cases.build(twins.clean()));
      if (twins.row.faulty) emit(*cases.build(twins.faulty()));
    }
  }

 private:
  void add_scopes(const std::string& list) {
    for (const auto& word : split(list, ','))
      scopes_.insert(choose_by_name(every_scope, word, [](Scope scope) { return name_of(scope); }));
  }

  [[nodiscard]] Linter linter_for(const Arguments& arguments) const {
    auto linter = linter_.linter(arguments.guard, guard_, run_.timeout);

    for (const auto scope : scopes_) {
      if (!can_show(linter, scope))
        throw Error("--scopes: the linter can see a {} file only through {{settings}}", name_of(scope));
    }

    return linter;
  }

  static bool can_show(const Linter& linter, Scope scope) {
    return scope < Scope::flag || linter.mentions("{settings}") ||
           (scope == Scope::managed && linter.command.sandbox.isolated);
  }

  // A linter is not blamed for files that it never opens. Two plain faults in each scope tell which it does.
  static Scopes scopes_read(const Linter& linter, const SettingsCases& cases, Engine& engine,
                            Strings& notes) {
    if (linter.mentions("{settings}") && !linter.mentions("{scope}")) {
      notes.emplace_back("Only project files were tested, since the command has {settings} but not {scope}.");
      return {Scope::project};
    }
    std::vector<Recipe> controls;
    std::vector<Scope> scopes;
    for (const auto& twins : cases.twins()) {
      const bool plain =
          twins.row.kind == "truncated" || twins.id.starts_with("ipv6-bare-with-port/deniedDomains");
      if (!plain || !can_show(linter, twins.scope)) continue;
      controls.push_back(twins.faulty());
      scopes.push_back(twins.scope);
    }
    engine.probe(controls);
    Scopes read;
    for (std::size_t i = 0; i < controls.size(); ++i) {
      if (was_flagged(engine, controls[i])) read.insert(scopes[i]);
    }
    if (read.empty()) return {scopes.begin(), scopes.end()};
    for (const auto scope : Scopes(scopes.begin(), scopes.end())) {
      if (read.contains(scope)) continue;
      notes.push_back(std::format(
          "The linter flags no broken {0} file, so {0} settings were left out; --scopes includes them.",
          name_of(scope)));
    }
    return read;
  }

  [[nodiscard]] std::vector<Twins> choose(const SettingsCases& cases, const Scopes& scopes,
                                          bool one_file) const {
    const auto is_named = [](const Twins& twins, const std::string& name) {
      return to_lower(trim(name)) == twins.row.kind || to_lower(trim(name)) == twins.row.group;
    };
    for (const auto& name : kinds_) {
      if (std::ranges::any_of(cases.twins(), [&](const Twins& twins) { return is_named(twins, name); }))
        continue;
      throw Error("--kind: there is no '{}'; `guardfuzz generate --target linter` shows each kind and group",
                  name);
    }
    auto chosen = cases.twins();
    std::erase_if(chosen, [&](const Twins& twins) {
      const auto& beside = twins.row.beside;
      const bool named = kinds_.empty() || std::ranges::any_of(kinds_, [&](const std::string& name) {
                           return is_named(twins, name);
                         });
      return !named || !scopes.contains(twins.scope) ||
             (beside && (one_file || !scopes.contains(beside->first)));
    });
    if (chosen.empty()) throw Error("no case of those kinds lies in the scopes under test; see --scopes");
    return chosen;
  }

  LinterOptions linter_;
  Strings kinds_;
  Scopes scopes_;
  RunOptions run_;
  GuardOptions guard_;
  OutputOptions output_;
};

}  // namespace linter_command

std::unique_ptr<TargetCommand> make_linter_command() {
  return std::make_unique<linter_command::LinterCommand>();
}

}  // namespace guardfuzz
