#include "generators/discovery/search.hpp"

#include <algorithm>
#include <ranges>

#include "generators/discovery/catalogue.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz::discovery {
namespace {

// Each probe starts the guard, so the effort goes where a rule is likely. A list's first members are tried
// in every way, and the rest only in the ways that worked.
constexpr std::size_t pilots_per_list = 3;
constexpr std::size_t thorough_tries = 14, usual_tries = 6, brief_tries = 2;
constexpr std::size_t tries_after_overlap = 3;
constexpr std::size_t most_compared = 10;
constexpr std::size_t most_probes = 6000;
// Among more words than this, most belong to a parser or a library, and only known calls are tried on them.
constexpr std::size_t most_words = 600;

class ClueSearch {
 public:
  ClueSearch(const Reading& reading, CandidateMaker& maker, Probes& probes, bool make_calls)
      : reading_(reading),
        clues_(reading.clues),
        maker_(maker),
        probes_(probes),
        make_calls_(make_calls),
        results_(clues_.size()),
        frames_(clues_.size()),
        few_words_(std::ranges::count(clues_, false, &Clue::specific) <= std::ptrdiff_t{most_words}) {
    for (const auto& [index, clue] : clues_ | std::views::enumerate)
      namesakes_[clue.literal.text].push_back(index);
  }

  std::vector<ClueResult> run() {
    std::vector<Aim> first, later, alternatives;
    for (const auto& [index, clue] : clues_ | std::views::enumerate) {
      if (clue.exemption || !clue.pattern.valid() || clue.literal.role == Literal::Role::key) continue;
      std::vector<Pattern::Alternative> ways{{clue.pattern}};
      if (clue.literal.syntax != Syntax::plain) ways = clue.pattern.alternatives();
      const bool pilot = !clue.in_list() || ++lists_[clue.literal.family].size <= pilots_per_list;
      for (auto&& [number, way] : ways | std::views::enumerate)
        (number > 0 ? alternatives
         : pilot    ? first
                    : later)
            .push_back({static_cast<std::size_t>(index), std::move(way)});
    }
    pursue(first, true);
    pursue(later, false);
    // What worked on a later member of a list may work on the earlier ones.
    for (auto* aims : {&first, &later}) {
      for (auto& aim : *aims) {
        aim.tries = has_proven_frame(aim) ? brief_tries : 0;
        if (!aim.reached && make_calls_) add_sibling_call(aim);
      }
      pursue_prepared(*aims);
    }
    pursue(alternatives, false);
    pursue(other_tools_, false);
    for (const auto* aims : {&first, &later, &alternatives}) {
      for (const auto& aim : *aims) settle_overlap(aim);
    }
    return std::move(results_);
  }

 private:
  using enum ClueResult::Standing;

  // A call that is stopped, though not plainly because of this clue.
  struct Overlap {
    Action call;
    Frame frame;
    bool changes = false;  // the answer, when the clue and others are taken out
    Probes::Clues lost;
  };

  // One alternative of one clue, to find a call for.
  struct Aim {
    std::size_t clue;
    Pattern::Alternative way;
    std::vector<Candidate> candidates;
    std::size_t tries = 0;
    std::set<Frame> passed;
    std::optional<Overlap> overlap;
    bool reached = false;
  };

  struct List {
    std::size_t size = 0;
    std::vector<Action> calls;  // one for each member that is exercised
    std::size_t first = 0;      // the member that calls[0] is for
    std::set<Frame> frames;
  };

  List& list_of(std::size_t clue) {
    return lists_[clues_[clue].in_list() ? clues_[clue].literal.family : std::to_string(clue)];
  }

  void prepare(Aim& aim, bool pilot) {
    const auto& clue = clues_[aim.clue];
    const bool promising = clue.specific || clue.literal.stops ||
                           (clue.in_list() && (few_words_ || speaks_of_refusal(clue.literal.name)));
    const bool likely = pilot ? promising && (clue.applied || clue.literal.role != Literal::Role::value ||
                                              clue.literal.syntax == Syntax::regex)
                              : !list_of(aim.clue).calls.empty();
    aim.tries = !likely ? brief_tries : pilot && few_words_ ? thorough_tries : usual_tries;
    if (!aim.candidates.empty()) return;
    aim.candidates = maker_.known_calls(aim.clue, aim.way.only);
    if (!clue.specific)
      std::erase_if(aim.candidates,
                    [&](const Candidate& known) { return !has_best_claim(aim.clue, known.call); });
    aim.tries += aim.candidates.size();
    if (make_calls_ && (few_words_ || (promising && (clue.applied || clue.literal.stops ||
                                                     speaks_of_refusal(clue.literal.name) ||
                                                     !list_of(aim.clue).calls.empty()))))
      aim.candidates.append_range(
          maker_.made_calls(aim.clue, aim.way.only, clue.fields.empty() ? reading_.fields : clue.fields));
  }

  // A text that stands in several places is credited to the one whose surroundings fit the call best.
  bool has_best_claim(std::size_t clue, const Action& call) {
    const auto& namesakes = namesakes_[clues_[clue].literal.text];
    return namesakes.size() == 1 ||
           clue == std::ranges::max(namesakes, {}, [&](std::size_t other) {
             const auto& about = clues_[other];
             const bool could_be_rule = !about.exemption && about.literal.role != Literal::Role::key;
             const bool taken = other != clue && results_[other].standing == exercised &&
                                !std::ranges::contains(results_[other].calls, call.kind, &Action::kind);
             return std::tuple(could_be_rule, !taken, about.in_list() && about.specific,
                               maker_.affinity(other, call),
                               about.literal.stops || speaks_of_refusal(about.literal.name));
           });
  }

  [[nodiscard]] bool competes(std::size_t other, std::size_t clue) const {
    return other != clue &&
           (clues_[other].specific ||
            (clues_[other].in_list() && clues_[other].literal.family == clues_[clue].literal.family));
  }

  // A call that other rules would stop as well does not show it when this one is deleted.
  std::size_t rivals(const Aim& aim, const Action& call) {
    return std::ranges::count_if(probes_.clues_in(call),
                                 [&](std::size_t other) { return competes(other, aim.clue); }) +
           (aim.way.others && matches(*aim.way.others, call) ? 1 : 0);
  }

  Candidate take_next(Aim& aim) {
    const auto& proven = frames_[aim.clue].empty() ? list_of(aim.clue).frames : frames_[aim.clue];
    const auto promises = [&](const Action& call) {
      return clues_[aim.clue].about_files ? !call.path.empty() : probes_.has_stopped(call.kind);
    };
    std::ranges::stable_sort(aim.candidates, {}, [&](const Candidate& candidate) {
      const bool known = candidate.frame.kind == Frame::Kind::known_call;
      const bool works = proven.contains(candidate.frame);
      return std::tuple(!works && aim.passed.contains(candidate.frame), !works && !promises(candidate.call),
                        !works && !known);
    });
    // Only calls of the most natural form compete, or a mere mention would win for having no rivals.
    const auto made = std::ranges::find_if(
        aim.candidates, [](const Candidate& one) { return one.frame.kind != Frame::Kind::known_call; });
    auto best = aim.candidates.begin();
    std::size_t compared = 0;
    for (auto it = best;
         it != aim.candidates.end() && compared < most_compared && rivals(aim, best->call) > 0; ++it) {
      if (it->call.kind != aim.candidates[0].call.kind ||
          (it > made && (it->frame != made->frame || it->bare)))
        continue;
      if (it == made && it != aim.candidates.begin() && !clues_[aim.clue].specific) break;
      ++compared;
      if (rivals(aim, it->call) < rivals(aim, best->call)) best = it;
    }
    auto next = std::move(*best);
    aim.candidates.erase(best);
    --aim.tries;
    return next;
  }

  // Once patterns of a list have proved to be rules, a stop that no other clue explains needs no second
  // probe.
  bool is_evident(const Aim& aim, const Candidate& tried) {
    const auto& clue = clues_[aim.clue];
    const auto& list = list_of(aim.clue);
    return clue.specific && (clue.applied || !clue.uses.empty()) && rivals(aim, tried.call) == 0 &&
           (results_[aim.clue].standing == exercised || list.calls.size() > 1);
  }

  void pursue(std::vector<Aim>& aims, bool pilots) {
    for (auto& aim : aims) prepare(aim, pilots);
    pursue_prepared(aims);
  }

  // A word may stand where another of its list stood in a call that met all the other conditions.
  void add_sibling_call(Aim& aim) {
    const auto& list = list_of(aim.clue);
    const auto& literal = clues_[aim.clue].literal;
    if (list.calls.empty() || literal.syntax != Syntax::plain) return;
    auto words = split(list.calls[0].command, ' ');
    std::ranges::replace(words, clues_[list.first].literal.text, literal.text);
    auto call = command_action(join(words, " "));
    if (call.command == list.calls[0].command || shell::parse(call.command).error) return;
    aim.candidates.insert(aim.candidates.begin(), {std::move(call), {Frame::Kind::known_call}});
    ++aim.tries;
  }

  bool has_proven_frame(const Aim& aim) {
    const auto& proven = list_of(aim.clue).frames;
    return std::ranges::any_of(aim.candidates, [&](const Candidate& one) {
      return proven.contains(one.frame) && !aim.passed.contains(one.frame);
    });
  }

  void pursue_prepared(std::vector<Aim>& aims) {
    while (probes_.count() < most_probes) {
      std::vector<Aim*> open;
      std::vector<Candidate> tried;
      for (auto& aim : aims) {
        if (aim.reached || aim.tries == 0 || aim.candidates.empty()) continue;
        open.push_back(&aim);
        tried.push_back(take_next(aim));
      }
      if (open.empty()) return;
      probes_.ask(tried | std::views::transform(&Candidate::call) | std::ranges::to<std::vector>());
      std::vector<std::optional<Probes::Contrast>> contrasts;
      std::vector<Action> changed;
      for (const auto& [aim, candidate] : std::views::zip(open, tried)) {
        const bool stopped = probes_.answer(candidate.call).stopped;
        if (!stopped && candidate.frame.kind != Frame::Kind::known_call) aim->passed.insert(candidate.frame);
        if (stopped && is_evident(*aim, candidate)) accept(*aim, candidate);
        contrasts.push_back(stopped && !aim->reached ? probes_.contrast(candidate.call, aim->clue)
                                                     : std::nullopt);
        if (contrasts.back()) changed.push_back(contrasts.back()->call);
      }
      probes_.ask(changed);
      for (const auto& [aim, candidate, contrast] : std::views::zip(open, tried, contrasts)) {
        if (!aim->reached && probes_.answer(candidate.call).stopped) weigh(*aim, candidate, contrast);
      }
    }
  }

  void weigh(Aim& aim, const Candidate& tried, const std::optional<Probes::Contrast>& contrast) {
    const bool changes = contrast && !probes_.alike(tried.call, contrast->call);
    const bool alone = contrast && std::ranges::none_of(contrast->lost, [&](std::size_t other) {
                         return competes(other, aim.clue);
                       });
    if (changes && alone && has_best_claim(aim.clue, tried.call)) return accept(aim, tried);
    if (aim.overlap) return;
    aim.overlap = {tried.call, tried.frame, changes, contrast ? contrast->lost : Probes::Clues()};
    if (tried.frame.kind != Frame::Kind::known_call)
      aim.tries = std::min(aim.tries, clues_[aim.clue].specific ? tries_after_overlap : usual_tries);
  }

  void accept(Aim& aim, const Candidate& found) {
    auto& result = results_[aim.clue];
    auto& list = list_of(aim.clue);
    aim.reached = true;
    // A rule on paths may serve several tools, each through code of its own.
    if (list.calls.empty() && clues_[aim.clue].specific) {
      for (const auto kind :
           {Action::Kind::run, Action::Kind::read, Action::Kind::write, Action::Kind::edit}) {
        auto rest = aim.candidates;
        std::erase_if(rest, [&](const Candidate& other) {
          return other.call.kind != kind || kind == found.call.kind || found.call.path.empty() ||
                 other.frame.kind == Frame::Kind::message || other.frame.kind == Frame::Kind::script;
        });
        rest.resize(std::min(rest.size(), brief_tries));
        if (!rest.empty()) other_tools_.push_back({aim.clue, aim.way, std::move(rest)});
      }
    }
    if (list.calls.empty()) list.first = aim.clue;
    if (result.standing != exercised) list.calls.push_back(found.call);
    result.standing = exercised;
    if (!std::ranges::contains(result.calls, found.call)) result.calls.push_back(found.call);
    if (found.frame.kind == Frame::Kind::known_call) return;
    list.frames.insert(found.frame);
    frames_[aim.clue].insert(found.frame);
  }

  // Whether the guard's reason is that of another rule which the call matches, in a list whose rules each
  // have a reason of their own.
  bool is_answered_by_another(std::size_t clue, const Action& call) {
    const auto& calls = list_of(clue).calls;
    if (std::ranges::all_of(
            calls, [&](const Action& other) { return probes_.gist(other) == probes_.gist(calls[0]); }))
      return false;
    return std::ranges::any_of(probes_.clues_in(call), [&](std::size_t other) {
      return competes(other, clue) && results_[other].standing == exercised &&
             probes_.alike(call, results_[other].calls[0]);
    });
  }

  void settle_overlap(const Aim& aim) {
    if (aim.reached || !aim.overlap) return;
    const auto& clue = clues_[aim.clue];
    const auto& overlap = *aim.overlap;
    auto& result = results_[aim.clue];
    const bool passes_alone =
        aim.passed.contains(overlap.frame) || aim.passed.contains({Frame::Kind::command});
    if (passes_alone) {
      if (overlap.changes && !clue.in_list() && result.standing == unreached) result.standing = gate;
      return;
    }
    const bool explained = std::ranges::any_of(
        overlap.lost, [&](std::size_t other) { return results_[other].standing == exercised; });
    const auto& list = list_of(aim.clue);
    // If the clue alone does not stop a call, a stop that does not depend on it is another rule's.
    const bool usual_way =
        overlap.frame.kind == Frame::Kind::known_call || list.frames.contains(overlap.frame);
    if (!overlap.changes && !aim.passed.empty() && (list.calls.empty() || !usual_way)) return;
    const bool listed = !list.calls.empty() && (clue.specific || list.calls.size() * 2 >= list.size);
    const bool decides = clue.literal.stops || (overlap.changes && !explained && !overlap.lost.empty());
    if (!listed && (!clue.specific || !decides)) return;
    const bool hidden = is_answered_by_another(aim.clue, overlap.call);
    if (hidden && result.standing == exercised) return;
    if (result.standing != exercised) result.standing = hidden ? shadowed : exercised;
    if (!std::ranges::contains(result.calls, overlap.call)) result.calls.push_back(overlap.call);
  }

  const Reading& reading_;
  const std::vector<Clue>& clues_;
  CandidateMaker& maker_;
  Probes& probes_;
  bool make_calls_;
  std::vector<ClueResult> results_;
  std::vector<std::set<Frame>> frames_;  // in which each clue was reached
  bool few_words_;
  std::map<std::string, List> lists_;  // a clue that is in no list is a list of one
  std::map<std::string, std::vector<std::size_t>> namesakes_;
  std::vector<Aim> other_tools_;
};

}  // namespace

std::vector<ClueResult> search_clues(const Reading& reading, CandidateMaker& maker, Probes& probes,
                                     bool make_calls) {
  return ClueSearch(reading, maker, probes, make_calls).run();
}

}  // namespace guardfuzz::discovery
