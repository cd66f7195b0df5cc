#include "harness/hook/fixes/places.hpp"

#include <algorithm>
#include <ranges>

#include "oracle/crash.hpp"

namespace guardfuzz {
namespace {

std::optional<SourcePlace> place_of_crash(const HookJob& job, const Finding& finding) {
  const auto place = crash_place(finding.evidence);
  for (const auto& source : job.discovery.sources) {
    if (place && fs::path(source.path).filename() == place->file)
      return SourcePlace{source.path, place->line};
  }
  return std::nullopt;
}

// The rule that stops a harmless call need not be that of its seed.
void place_false_blocks(const HookJob& job, RunResult& result) {
  std::vector<Seed> blocked;
  for (const auto& finding : result.findings) {
    if (finding.kind == FaultKind::false_block && !finding.location)
      blocked.push_back(
          {.id = finding.id, .call = finding.example->hook().call(), .expected = Expected::deny});
  }
  const auto stopped =
      rules_that_stop(job, mapped(std::as_const(blocked), [](const Seed& seed) { return &seed; }));
  for (auto& finding : result.findings) {
    if (const auto found = stopped.find(finding.id); found != stopped.end()) finding.location = found->second;
  }
}

}  // namespace

std::map<std::string, std::optional<SourcePlace>> rules_that_stop(const HookJob& job,
                                                                  std::vector<const Seed*> seeds) {
  if (seeds.empty() || job.discovery.sources.empty()) return {};
  return discover({job.setup, mapped(job.surroundings.files(), &GuardFile::real), std::move(seeds),
                   job.cases.protocol(), true, job.options.run.jobs})
      .stopped;
}

void place_findings(const HookJob& job, RunResult& result) {
  for (auto& finding : result.findings) {
    if (finding.location || !finding.example) continue;
    const auto* seed = job.cases.find_seed(finding.example->recipe.seed);
    if (finding.kind == FaultKind::crash) finding.location = place_of_crash(job, finding);
    // These have nothing to do with the rule that the seed meets.
    const bool general = finding.kind == FaultKind::crash || finding.kind == FaultKind::not_routed ||
                         finding.kind == FaultKind::fails_open;
    if (!general && seed != nullptr) finding.location = seed->rule;
  }
  place_false_blocks(job, result);
}

std::vector<ShownSource> marked_sources(const HookJob& job, const RunResult& result) {
  using State = ShownSource::Mark::State;
  constexpr std::size_t most_examples = 2;
  std::map<std::string, std::map<std::size_t, ShownSource::Mark>> marks;
  std::multimap<std::string, ShownSource::Mark*> by_seed;
  for (const auto& rule : result.rules) {
    auto& mark = marks[rule.place.file][rule.place.line];
    for (const auto& seed : rule.seeds) by_seed.emplace(seed, &mark);
  }
  for (const auto& entry : result.cases) {
    const bool leaks = entry.expected == Expected::deny && !entry.finding.empty();
    if (!leaks && entry.id != entry.seed) continue;
    for (auto [at, end] = by_seed.equal_range(entry.seed); at != end; ++at) {
      auto& mark = *at->second;
      mark.state = std::max(mark.state, leaks ? State::leaking : State::holding);
      auto& examples = leaks ? mark.missed : mark.stopped;
      if (examples.size() == most_examples) continue;
      auto example = gist_of(job.cases.build(entry.recipe()).value().input, 120);
      if (!std::ranges::contains(examples, example)) examples.push_back(std::move(example));
    }
  }
  std::vector<ShownSource> shown;
  for (const auto& source : job.discovery.sources) {
    if (marks.contains(source.path)) shown.push_back({source.path, source.text, marks.at(source.path)});
  }
  return shown;
}

Language language_of_guard(const HookJob& job) {
  const auto& sources = job.discovery.sources;
  const auto code = std::ranges::find_if(
      sources, [](const SourceFile& source) { return source.language < Language::data; });
  return code == sources.end() ? Language::other : code->language;
}

}  // namespace guardfuzz
