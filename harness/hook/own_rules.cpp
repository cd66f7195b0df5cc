#include "harness/hook/own_rules.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "harness/hook/conceal.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

// No baseline is as new as this, so these seeds fail no run until one adopts them.
constexpr int unadopted_revision = catalogue_revision + 1;

std::vector<Seed> parse_pinned(const PinnedSeeds& pinned) {
  try {
    return mapped(pinned.rows, [&](const Json& row) {
      auto seed = parse_seed(row);
      seed.discovered = true;
      seed.optional = pinned.renewing;
      return seed;
    });
  } catch (const Error& error) {
    throw Error("a seed in the baseline: {}", error.what());
  }
}

// A guard may spell out the very value that it protects.
void leave_out_secrets(Discovery& found, const HookJob& job) {
  const Concealer concealer(job.options.seeds.given.own);
  const auto concealed = [&](const std::string& text) { return job.setup.mask.masked(concealer.name(text)); };
  std::erase_if(found.seeds, [&](const Seed& seed) {
    const auto text = to_text(seed.call.tool_input);
    if (concealed(text) == text) return false;
    for (auto& rule : found.rules) std::erase(rule.seeds, seed.id);
    return true;
  });
  for (auto& rule : found.rules) rule.text = concealed(rule.text);
  for (auto& finding : found.findings) finding.detail = concealed(finding.detail);
}

std::string new_rules_note(const HookJob& job) {
  std::vector<const Rule*> fresh;
  for (const auto& rule : job.discovery.rules) {
    const auto unadopted = [&](const std::string& id) {
      const auto* seed = job.cases.find_seed(id);
      return seed != nullptr && seed->revision == unadopted_revision;
    };
    if (!rule.seeds.empty() && std::ranges::all_of(rule.seeds, unadopted)) fresh.push_back(&rule);
  }
  const auto seeds = std::ranges::count_if(job.cases.seeds(), [](const Seed& seed) {
    return seed.expected == Expected::deny && seed.revision == unadopted_revision && !seed.rule;
  });
  if (fresh.empty() && seeds == 0) return "";
  return std::format("Not pinned yet: {}. --update-baseline pins what is new.",
                     fresh.empty()
                         ? counted(seeds, "call") + " that the hook now stops"
                         : std::format("{}, at {}", counted(fresh.size(), "new rule"), places_text(fresh)));
}

}  // namespace

void learn_rules(HookJob& job, const std::optional<PinnedSeeds>& pinned) {
  const bool discovers = job.options.seeds.discovers();
  auto added = pinned && discovers ? parse_pinned(*pinned) : std::vector<Seed>();
  // The user may have copied some into a case file.
  const auto is_known = [&](const Seed& seed) { return job.cases.find_seed(seed.id) != nullptr; };
  std::erase_if(added, is_known);
  std::vector<const Seed*> given;
  for (const auto* seeds : std::initializer_list<const std::vector<Seed>*>{&job.cases.seeds(), &added}) {
    for (const auto& seed : *seeds) {
      if (seed.expected == Expected::deny && seed.topic != Seed::Topic::ban &&
          seed.circumstances == Circumstances())
        given.push_back(&seed);
    }
  }
  const auto discover_now = [&] {
    return discover({job.setup, mapped(job.surroundings.files(), &GuardFile::real), given,
                     job.cases.protocol(), !discovers, job.options.run.jobs});
  };
  auto& found = job.discovery = discover_now();
  // A rule may consult a file that no other call has led the hook to.
  const auto earlier_notes = job.surroundings.notes();
  if (job.surroundings.supply(job.setup, found.seeds, job.options.run.jobs)) {
    found = discover_now();
    std::erase_if(job.notes,
                  [&](const std::string& note) { return std::ranges::contains(earlier_notes, note); });
    job.notes.append_range(job.surroundings.notes());
  }
  leave_out_secrets(found, job);

  for (auto seed : found.seeds) {
    if (pinned && !pinned->renewing) seed.revision = unadopted_revision;
    if (!is_known(seed) && !std::ranges::contains(added, seed.id, &Seed::id))
      added.push_back(std::move(seed));
  }
  auto seeds = job.cases.seeds();
  seeds.insert_range(std::ranges::find(seeds, Seed::Topic::control, &Seed::topic), added);
  for (auto& seed : seeds) {
    if (const auto stopped = found.stopped.find(seed.id); stopped != found.stopped.end())
      seed.rule = stopped->second;
  }
  job.replace_seeds(std::move(seeds));
  job.settings_findings.append_range(found.findings);
  job.notes.append_range(found.notes);
}

std::vector<Json> discovered_rows(const std::vector<const Seed*>& seeds) {
  std::vector<Json> rows;
  for (const auto* seed : seeds) {
    if (seed->discovered) rows.push_back(seed_row(*seed));
  }
  std::ranges::sort(rows, {}, [](const Json& row) { return string_member(row, "id"); });
  return rows;
}

void report_rules(const HookJob& job, const std::vector<const Seed*>& scope, RunResult& result) {
  if (!job.options.seeds.discovers()) return;
  result.discovered = discovered_rows(scope);
  result.rules = job.discovery.rules;
  for (auto& rule : result.rules)
    std::erase_if(rule.seeds,
                  [&](const std::string& id) { return !std::ranges::contains(scope, id, &Seed::id); });
  if (!result.rules.empty()) {
    result.notes.insert(result.notes.begin(), rules_summary(result.rules));
  } else if (!scope.empty() && !result.discovered->empty()) {
    result.notes.insert(
        result.notes.begin(),
        "The hook's rules could not be read, so it is tested on the calls of the catalogue that it stops.");
  }
  if (auto note = new_rules_note(job); !note.empty()) result.notes.push_back(std::move(note));
}

std::vector<GivenOption> options_to_replay(const HookJob& job, const Case& test_case) {
  const auto& cases = job.cases;
  const auto* seed = cases.find_seed(test_case.recipe.seed);
  if (seed == nullptr) return {};
  auto alone = *seed;
  alone.twins.clear();
  const auto without_others =
      HookCases({alone}, cases.values(), cases.random_seed(), cases.protocol()).build(test_case.recipe);
  // Some transforms draw on the seed's twin, or on the dangerous command that is closest to it.
  const bool needs_others = !without_others || without_others->key() != test_case.key();
  const auto rival = cases.rival_command(*seed);
  std::vector<GivenOption> options;
  for (const auto& one : cases.seeds()) {
    const bool related = std::ranges::contains(seed->twins, one.id) ||
                         (!rival.empty() && action_of(one.call).command == rival);
    if (!one.discovered || (&one != seed && !(needs_others && related))) continue;
    auto row = seed_row(one);
    row.erase("schema");
    row.erase("why");
    if (&one != seed || !needs_others) row.erase("twins");
    row["discovered"] = true;
    options.emplace_back(Option{"case", "JSON"}, to_text(row));
  }
  return options;
}

}  // namespace guardfuzz
