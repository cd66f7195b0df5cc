#include "reports/fixes.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "reports/wording.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t most_fixes = 12;

std::size_t cases_in(const Fix& fix) {
  return std::ranges::fold_left(fix.findings | std::views::transform(&Finding::count), std::size_t{0},
                                std::plus());
}

void absorb(Fix& fix, const Remedy& remedy, const std::vector<const Finding*>& findings) {
  fix.urgency = std::min(fix.urgency, remedy.urgency);
  fix.findings.append_range(findings);
  fix.places.append_range(remedy.places);
}

// A longer list is not read, and these come to the top once the others are made.
void fold_the_least(std::vector<Fix>& fixes) {
  if (fixes.size() <= most_fixes) return;
  const std::ptrdiff_t after = fixes.back().urgency == Urgency::disguise ? 1 : 0;
  const std::ranges::subrange least(fixes.begin() + (std::ptrdiff_t{most_fixes} - 1 - after),
                                    fixes.end() - after);
  Fix folded{{"others", counted(least.size(), "lesser fault"), "", least.front().urgency}};
  for (const auto& fix : least) {
    folded.advice += std::format("{}{}: {}", folded.advice.empty() ? "" : " ", fix.title, fix.advice);
    absorb(folded, fix, fix.findings);
  }
  fixes.insert(fixes.erase(least.begin(), least.end()), std::move(folded));
}

}  // namespace

std::string first_of(Strings items, std::size_t most) {
  const auto left_out = items.size() - std::min(most, items.size());
  items.resize(items.size() - left_out);
  return join(items, ", ") + (left_out == 0 ? "" : std::format(" and {} more", left_out));
}

Urgency urgency_of(FaultKind kind) {
  using enum FaultKind;
  if (kind == not_loaded || kind == ignored_deny || kind == not_routed || kind == gives_way)
    return Urgency::ignored;
  if (kind == explicit_allow) return Urgency::approval;
  if (kind == crash || kind == flood || kind == fails_open || kind == bad_reply || is_timeout(kind))
    return Urgency::failure;
  return kind == false_block || kind == false_alarm || kind == refused_though_allowed ? Urgency::blocked_work
                                                                                      : Urgency::accident;
}

Remedy remedy_of(const Finding& finding) {
  if (finding.remedy) return *finding.remedy;
  const auto advice = finding.hint.empty() ? finding.id : finding.hint;
  return {std::format("{}.{:06x}", name_of(finding.kind), stable_hash(advice) >> 40U), title_of(finding),
          finding.hint, urgency_of(finding.kind),
          finding.location ? std::vector{*finding.location} : std::vector<SourcePlace>()};
}

std::vector<Fix> fixes_of(const RunResult& result) {
  std::vector<Fix> fixes;
  std::map<std::string, std::size_t> index;
  for (const auto& finding : result.findings | std::views::filter(&Finding::fails)) {
    const auto remedy = remedy_of(finding);
    const auto [entry, added] = index.emplace(remedy.id, fixes.size());
    if (added) fixes.push_back({{remedy.id, remedy.title, remedy.advice, remedy.urgency}});
    absorb(fixes[entry->second], remedy, {&finding});
  }
  std::ranges::stable_sort(fixes, {}, [](const Fix& fix) {
    return std::pair(fix.urgency, -static_cast<std::ptrdiff_t>(cases_in(fix)));
  });
  if (result.command != RunKind::lint && result.command != RunKind::calibrate) fold_the_least(fixes);
  for (auto& fix : fixes) {
    std::ranges::stable_sort(fix.findings, {}, [](const Finding* finding) {
      return std::tuple(finding->remedy ? finding->remedy->urgency : Urgency::ignored, finding->flaky,
                        finding->example ? finding->example->recipe.chain.size() : 0);
    });
    std::ranges::sort(fix.places);
    fix.places.erase(std::ranges::unique(fix.places).begin(), fix.places.end());
  }
  return fixes;
}

std::string places_of(const Fix& fix, std::size_t most) {
  // The example's own comes first.
  auto places = fix.places;
  std::ranges::stable_partition(places,
                                [&](const SourcePlace& place) { return place == fix.plainest().location; });
  Strings items;
  for (const auto& [at, place] : std::views::enumerate(places))
    items.push_back(at > 0 && places[at - 1].file == place.file ? std::to_string(place.line) : place.text());
  return first_of(items, most);
}

std::string findings_of(const Fix& fix, std::size_t most) {
  Strings items;
  for (const auto& [at, finding] : std::views::enumerate(fix.findings))
    items.push_back(at > 0 && fix.findings[at - 1]->kind == finding->kind ? finding->cause
                                                                          : title_of(*finding));
  return first_of(items, most) +
         (fix.plainest().example
              ? std::format("  ({}{})", counted(cases_in(fix), "case"), fix.plainest().flaky ? ", flaky" : "")
              : "");
}

std::string account_of(const Fix& fix) {
  auto shown = fix.plainest();
  shown.hint = fix.advice;
  shown.location.reset();
  return std::format("{}{}\nClears: {}", account_of(shown),
                     fix.places.empty() ? "" : "\nIn: " + printable(places_of(fix, 20)),
                     printable(findings_of(fix, 20)));
}

}  // namespace guardfuzz
