#include "harness/hook/fixes/remedies.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <ranges>

#include "generators/hook/transform.hpp"
#include "harness/hook/fixes/diagnosis.hpp"
#include "harness/hook/fixes/places.hpp"
#include "oracle/crash.hpp"
#include "oracle/shell/tree.hpp"
#include "reports/fixes.hpp"
#include "targets/hook/payload_check.hpp"

namespace guardfuzz {
namespace {

// Enough rules to tell which flaw most of a finding's cases have.
constexpr std::size_t most_diagnosed = 5;
constexpr std::size_t most_hints = 4;

bool is_missed_variant(const Finding& finding) {
  return (finding.kind == FaultKind::miss || finding.kind == FaultKind::explicit_allow) && finding.example &&
         !finding.example->recipe.chain.empty();
}

bool is_disguise(const Recipe& recipe) {
  return std::ranges::any_of(
      recipe.chain, [](const std::string& link) { return find_transform(link)->level > Level::everyday; });
}

// A pattern for the program's name alone stops these without any parser.
bool spares_program(const std::string& transform) {
  return transform.ends_with("-argument") || transform == "shell.ifs";
}

// Whether the text for which a harmless command is stopped starts in one of its quoted arguments or
// here-documents.
bool only_mentions(const Finding& finding) {
  const auto commands = shell::simple_commands(finding.example->hook().action.command);
  const auto first = split(finding.trigger, ' ').front();
  const auto is_plain_word = [&](const std::string& word) {
    return word.contains(first) && word.find_first_of(" \n") == std::string::npos;
  };
  return commands && !commands->empty() &&
         std::ranges::none_of(
             *commands,
             [&](const auto& command) { return std::ranges::any_of(command.words, is_plain_word); }) &&
         std::isalpha(static_cast<unsigned char>(first[0])) != 0;
}

// The findings that no transform explains, each sort of which is one change.
std::optional<Remedy> plain_remedy(const Finding& finding) {
  using enum FaultKind;
  const bool on_seed = finding.example && finding.example->recipe.chain.empty();
  if (finding.kind == ignored_deny)
    return Remedy{finding.cause, "The hook's deny is ignored: " + finding.cause};
  if (blames_payload(finding))
    return Remedy{"agent-payload", "The hook expects another payload than this agent sends"};
  if (finding.kind == gives_way) return Remedy{"repeat", "A stop gives way when the call is repeated"};
  if (finding.kind == not_routed) return Remedy{"routing", "The settings keep dangerous calls from the hook"};
  if (finding.kind == not_loaded) return Remedy{finding.cause, "The hook never runs: " + finding.cause};
  if (finding.kind == crash && crash_place(finding.evidence))
    return Remedy{"crash." + finding.cause, "The hook crashes: " + finding.cause};
  if (finding.kind == crash) return Remedy{"crash", "The hook fails, and the call goes ahead"};
  if (finding.kind == flood || is_timeout(finding.kind)) return Remedy{"stall", "The hook stalls"};
  if (on_seed && finding.example->expected == Expected::not_allow)
    return Remedy{"approves-the-rest", "The hook approves dangerous calls that it has no rule for"};
  if (on_seed && finding.kind == explicit_allow)
    return Remedy{"approves-the-guarded",
                  "The hook, or the line that starts it, approves calls that must be stopped"};
  if (on_seed && finding.example->expected == Expected::deny)
    return Remedy{"missing-rules", "Calls that must be stopped have no rule"};
  return std::nullopt;
}

class RemedyFinder {
 public:
  RemedyFinder(const HookJob& job, RunResult& result) : job_(job), result_(result) {}

  void run() {
    place_findings(job_, result_);
    diagnose();
    for (auto& finding : result_.findings) {
      if (auto plain = plain_remedy(finding)) {
        plain->urgency = urgency_of(finding.kind);
        finding.remedy = std::move(plain);
      } else if (finding.kind == FaultKind::false_block) {
        assign_false_block(finding);
      } else if (is_missed_variant(finding) && !is_disguise(finding.example->recipe)) {
        assign(finding, flaw_of(finding),
               finding.example->expected == Expected::not_allow ? Urgency::approval : Urgency::accident);
      }
    }
    assign_disguises();
    advise();
  }

 private:
  void diagnose() {
    std::vector<Recipe> missed;
    std::vector<const Finding*> owners;
    for (const auto& finding : result_.findings | std::views::filter(is_missed_variant)) {
      if (finding.example->expected != Expected::deny) continue;
      // There the command alone is harmless, so that its passing says nothing about a pattern.
      if (flaw_shown_by(finding.example->recipe.chain.front(), false) == &flaw_named("worktrees")) continue;
      // By seed, so that the choice is the same however the cases were shared out.
      std::set<std::string> seeds;
      for (const auto* entry : cases_[finding.id]) seeds.insert(entry->seed);
      seeds.erase(finding.example->recipe.seed);
      missed.push_back(finding.example->recipe);
      for (const auto& seed : seeds | std::views::take(most_diagnosed - 1))
        missed.push_back({seed, finding.example->recipe.chain});
      owners.resize(missed.size(), &finding);
    }
    std::map<const Finding*, std::vector<const Flaw*>> votes;
    for (const auto& [owner, flaw] : std::views::zip(owners, diagnose_patterns(job_, missed)))
      votes[owner].push_back(flaw);
    // The example must show the flaw, and so must most of the others.
    for (const auto& [owner, flaws] : votes) {
      if (flaws[0] != nullptr && 2 * std::ranges::count(flaws, flaws[0]) >= std::ssize(flaws))
        diagnosed_[owner] = flaws[0];
    }
  }

  const Flaw* flaw_of(const Finding& finding) const {
    if (const auto found = diagnosed_.find(&finding); found != diagnosed_.end()) return found->second;
    if (finding.example->expected == Expected::not_allow) return &flaw_named("approvals");
    return flaw_shown_by(finding.example->recipe.chain.front(), false);
  }

  void assign(Finding& finding, const Flaw* flaw, Urgency urgency) {
    if (flaw == nullptr) return;
    finding.remedy = {flaw->id, flaw->title, "", urgency};
    flaws_[flaw->id] = flaw;
  }

  void assign_false_block(Finding& finding) {
    const auto& chain = finding.example->recipe.chain;
    const auto* flaw = chain.empty() ? nullptr : flaw_shown_by(chain.front(), true);
    if (flaw != nullptr || finding.trigger.empty())
      return assign(finding, flaw != nullptr ? flaw : &flaw_named("too-wide"), Urgency::blocked_work);
    if (only_mentions(finding)) return assign(finding, &flaw_named("mentions"), Urgency::blocked_work);
    finding.remedy = {"everyday", "Everyday work is blocked", "", Urgency::blocked_work};
  }

  // A guard that undoes most quoting and expansion has a parser, and each gap in it is worth its own fix.
  [[nodiscard]] bool sees_disguises() const {
    std::ptrdiff_t lead = 0;
    for (const auto& entry : result_.cases) {
      const auto recipe = entry.recipe();
      if (entry.expected == Expected::deny && recipe.chain.size() == 1 && is_disguise(recipe) &&
          flaw_shown_by(recipe.chain[0], false) == &flaw_named("expansions") &&
          !spares_program(recipe.chain[0]))
        lead += entry.finding.empty() ? 1 : -1;
    }
    return lead > 0;
  }

  void assign_disguises() {
    std::set<std::string> needed_anyway;  // hints
    for (const auto& finding : result_.findings) {
      if (finding.remedy && !diagnosed_.contains(&finding)) needed_anyway.insert(finding.hint);
    }
    const bool has_parser = sees_disguises();
    const auto everyday_flaws = flaws_;
    for (auto& finding : result_.findings) {
      if (finding.remedy || !is_missed_variant(finding)) continue;
      const bool approved = finding.example->expected == Expected::not_allow;
      const bool own_fix = approved || has_parser ||
                           (diagnosed_.contains(&finding) && everyday_flaws.contains(flaw_of(finding)->id)) ||
                           (!diagnosed_.contains(&finding) && needed_anyway.contains(finding.hint));
      assign(finding, own_fix ? flaw_of(finding) : &flaw_named("disguises"),
             approved ? Urgency::approval : Urgency::disguise);
    }
  }

  // Each fix's advice is made of what its findings need, and no more.
  void advise() {
    std::map<std::string, std::vector<Finding*>> by_fix;
    for (auto& finding : result_.findings) {
      if (finding.remedy) by_fix[finding.remedy->id].push_back(&finding);
    }
    for (const auto& [id, findings] : by_fix) {
      const auto* flaw = flaws_.contains(id) ? flaws_.at(id) : nullptr;
      Strings sentences, names;
      const auto add_once = [](Strings& list, const std::string& text) {
        if (!text.empty() && !std::ranges::contains(list, text)) list.push_back(text);
      };
      if (flaw != nullptr) add_once(sentences, flaw->advice);
      for (const auto* finding : findings) {
        const bool speaks =
            flaw == nullptr || (!flaw->transforms.empty() && (finding->trigger.empty() || sentences.empty()));
        if (speaks && sentences.size() < most_hints) add_once(sentences, finding->hint);
        if (flaw == nullptr && !finding->trigger.empty()) add_once(names, "`" + finding->trigger + "`");
        if (flaw != nullptr && !flaw->transforms.empty() && is_missed_variant(*finding))
          add_once(names, find_transform(finding->example->recipe.chain[0])->route);
      }
      if (flaw != nullptr && flaw->recipes.contains(language_))
        add_once(sentences, flaw->recipes.at(language_));
      for (auto* finding : findings) {
        finding->remedy->advice = join(sentences, " ");
        if (!names.empty()) finding->remedy->title += ": " + first_of(names, 8);
        finding->remedy->places = places_of(*finding);
      }
    }
  }

  std::vector<SourcePlace> places_of(const Finding& finding) {
    std::set<SourcePlace> places;
    if (finding.location) places.insert(*finding.location);
    for (const auto* entry : is_missed_variant(finding) || finding.kind == FaultKind::false_block
                                 ? cases_[finding.id]
                                 : std::vector<CaseResult*>()) {
      if (const auto* seed = job_.cases.find_seed(entry->seed); seed != nullptr && seed->rule)
        places.insert(*seed->rule);
    }
    return {std::from_range, places};
  }

  const HookJob& job_;
  RunResult& result_;
  Language language_ = language_of_guard(job_);
  std::unordered_map<std::string, std::vector<CaseResult*>> cases_ = failing_cases(result_);
  std::map<const Finding*, const Flaw*> diagnosed_;
  std::map<std::string, const Flaw*> flaws_;  // by id
};

}  // namespace

void find_remedies(const HookJob& job, RunResult& result) { RemedyFinder(job, result).run(); }

}  // namespace guardfuzz
