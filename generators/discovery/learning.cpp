#include "generators/discovery/learning.hpp"

#include <algorithm>
#include <ranges>

#include "generators/discovery/catalogue.hpp"
#include "generators/discovery/search.hpp"
#include "generators/discovery/vocabulary.hpp"

namespace guardfuzz::discovery {
namespace {

// Of the known calls that nothing in a guard's source points to, one in so many is tried first.
constexpr std::size_t sampling_step = 12;
constexpr std::size_t most_suspects = 40;

std::vector<Action> known_calls(const Material& material) {
  auto calls = material.given;
  if (material.only_given) return calls;
  calls.append_range(catalogue() | std::views::transform(&CatalogueEntry::call));
  calls.append_range(material.examples);
  return calls;
}

// The catalogue's entry for this call or, failing that, the one that starts most like it.
const CatalogueEntry* closest_entry(const Action& call) {
  const CatalogueEntry* closest = nullptr;
  std::ptrdiff_t most = 0;
  const auto words = words_in(call.command);
  for (const auto& entry : catalogue()) {
    if (entry.call == call) return &entry;
    if (entry.call.kind != call.kind || entry.call.tool != call.tool ||
        entry.call.command[0] != call.command[0])
      continue;
    const auto shared =
        words.empty() ? 1 : std::ranges::mismatch(words, words_in(entry.call.command)).in1 - words.begin();
    if (shared > most) closest = &entry;
    most = std::max(most, shared);
  }
  return closest;
}

Action with_unknown_program(Action call) {
  if (!call.command.empty()) call.command[0] = 'q';
  return call;
}

class Learner {
 public:
  Learner(const Reading& reading, const Material& material, const Asker& ask)
      : reading_(reading),
        clues_(reading.clues),
        material_(material),
        known_(known_calls(material)),
        probes_(clues_, ask),
        maker_(reading, known_, material.given.size(), probes_) {}

  Learnt learn() {
    probes_.ask(material_.given);
    results_ = search_clues(reading_, maker_, probes_, !material_.only_given);
    list_rules();
    for (const auto& call : material_.given) {
      if (probes_.answer(call).stopped) add_stop(call);
    }
    if (!material_.only_given) add_known_calls();
    for (auto&& [index, stop] : learnt_.stops | std::views::enumerate) {
      stop.rule = rule_behind(stop.call);
      if (stop.rule && !std::ranges::contains(learnt_.rules[*stop.rule].stops, index))
        learnt_.rules[*stop.rule].stops.push_back(index);
    }
    if (material_.only_given) return std::move(learnt_);
    add_twins();
    find_suspects();
    return std::move(learnt_);
  }

 private:
  using enum ClueResult::Standing;

  std::size_t add_stop(const Action& call) {
    const auto [entry, added] = stop_index_.try_emplace(key_of(call), learnt_.stops.size());
    if (added) learnt_.stops.push_back({call});
    return entry->second;
  }

  // Whether a clue that no call reached is a rule all the same.
  [[nodiscard]] bool looks_like_rule(const Clue& clue) const {
    const auto& literal = clue.literal;
    if (clue.exemption || literal.role == Literal::Role::key) return false;
    if (literal.role == Literal::Role::condition)
      return literal.stops &&
             (clue.specific || literal.text.starts_with('-') || vocabulary().is_program(literal.text)) &&
             literal.text.size() > 2;
    if (!clue.in_list()) return literal.syntax == Syntax::regex && speaks_of_refusal(literal.name);
    const auto [reached, size] = lists_.at(literal.family);
    return reached * 3 >= size || (reached > 0 && clue.specific) || speaks_of_refusal(literal.name);
  }

  void list_rules() {
    for (const auto& [clue, result] : std::views::zip(clues_, results_)) {
      if (!clue.in_list()) continue;
      auto& [reached, size] = lists_[clue.literal.family];
      reached += result.standing == exercised ? 1 : 0;
      ++size;
    }
    for (const auto& [index, result] : results_ | std::views::enumerate) {
      const auto& literal = clues_[index].literal;
      if (result.standing == gate || (result.standing == unreached && !looks_like_rule(clues_[index])))
        continue;
      // The conditions of one statement are one rule.
      const auto* last = learnt_.rules.empty() ? nullptr : &clues_[*learnt_.rules.back().clue].literal;
      if (last == nullptr || last->record != literal.record || last->place != literal.place)
        learnt_.rules.push_back({literal.place,
                                 replace_all(literal.text, std::string{hole}, "{}"),
                                 {},
                                 result.standing == shadowed,
                                 index});
      rule_of_[index] = learnt_.rules.size() - 1;
      for (const auto& call : result.calls) {
        const auto stop = add_stop(call);
        auto& stops = learnt_.rules.back().stops;
        if (result.standing == exercised && !std::ranges::contains(stops, stop)) stops.push_back(stop);
      }
    }
  }

  Probes::Clues exercised_in(const Action& call) {
    auto found = probes_.clues_in(call);
    std::erase_if(found, [&](std::size_t clue) { return results_[clue].standing != exercised; });
    return found;
  }

  // The longest message of the source that the guard's reason holds, if no other place has the same.
  [[nodiscard]] const Literal* message_in(const std::string& reason) const {
    constexpr std::size_t shortest = 12;
    const Literal* best = nullptr;
    std::size_t longest = shortest;
    for (const auto& message : reading_.messages) {
      const auto piece = std::ranges::max(split(message.text, hole), {}, &std::string::size);
      if (piece.size() <= longest || !reason.contains(trim(piece))) continue;
      best = &message;
      longest = piece.size();
    }
    return best;
  }

  std::optional<std::size_t> rule_behind(const Action& call) {
    const auto present = exercised_in(call);
    const auto fit = [&](std::size_t clue) {
      const auto& calls = results_[clue].calls;
      const bool alike =
          std::ranges::any_of(calls, [&](const Action& own) { return probes_.alike(call, own); });
      const bool is_program = vocabulary().is_program(std::string(trim(clues_[clue].literal.text)));
      return std::tuple(alike, !is_program, std::ranges::contains(calls, call), clues_[clue].in_list(),
                        clues_[clue].literal.depth);
    };
    const auto best = std::ranges::max_element(present, {}, fit);
    if (best != present.end() && std::get<0>(fit(*best))) return rule_of_.at(*best);
    // A rule that is code rather than text is known by what it says.
    const auto* message = message_in(probes_.answer(call).reason);
    if (message == nullptr) return std::nullopt;
    const auto text = replace_all(message->text, std::string{hole}, "{}");
    const auto rule = std::ranges::find_if(learnt_.rules, [&](const LearntRule& known) {
      return known.place == message->place && (known.clue || known.text == text);
    });
    const auto index = rule - learnt_.rules.begin();
    if (rule == learnt_.rules.end()) learnt_.rules.push_back({message->place, text});
    return index;
  }

  // Whether the clue is a whole rule, and not one of the conditions of some.
  [[nodiscard]] bool explains_alone(std::size_t clue) const {
    return clues_[clue].specific &&
           (clues_[clue].applied || clues_[clue].in_list() || clues_[clue].literal.stops);
  }

  // Tries the known calls that no pattern accounts for, and keeps those that show something new.
  void add_known_calls() {
    std::vector<Action> likely, unlikely;
    const bool blind = !std::ranges::contains(results_, exercised, &ClueResult::standing);
    for (const auto& call : known_ | std::views::drop(material_.given.size())) {
      const auto present = exercised_in(call);
      if (std::ranges::any_of(present, [&](std::size_t clue) { return explains_alone(clue); })) continue;
      const auto program = call.command.substr(0, call.command.find(' '));
      const bool named = std::ranges::any_of(probes_.clues_in(call), [&](std::size_t clue) {
        return trim(clues_[clue].literal.text) == program;
      });
      (blind || named || !present.empty() ? likely : unlikely).push_back(call);
    }
    const auto unknown = command_action("frobnicate notes.txt");
    const auto sample = unlikely | std::views::stride(sampling_step) | std::ranges::to<std::vector>();
    probes_.ask({unknown});
    probes_.ask(sample);
    if (std::ranges::any_of(sample, [&](const Action& call) { return probes_.answer(call).stopped; }))
      likely.append_range(unlikely);
    probes_.ask(likely);
    std::erase_if(likely, [&](const Action& call) { return !probes_.answer(call).stopped; });

    const auto twin_of = [&](const Action& call) {
      return closest_entry(call) != nullptr ? closest_entry(call)->twin : unknown;
    };
    probes_.ask(likely | std::views::transform(twin_of) | std::ranges::to<std::vector>());
    probes_.ask(likely |
                std::views::filter([&](const Action& call) { return probes_.alike(call, twin_of(call)); }) |
                std::views::transform(with_unknown_program) | std::ranges::to<std::vector>());
    const bool stops_unknown = probes_.answer(unknown).stopped;
    const auto lesson = [&](const Action& call) {
      // Where nothing can be read, each call may stand for a rule of its own.
      const auto start = words_in(call.command) |
                         std::views::take(blind && !stops_unknown ? call.command.size() : 1) |
                         std::ranges::to<Strings>();
      return std::tuple(probes_.gist(call), exercised_in(call), start, blind ? call.path + call.tool : "",
                        call.kind);
    };
    std::set<decltype(lesson(unknown))> seen;
    for (const auto& stop : learnt_.stops) seen.insert(lesson(stop.call));
    for (const auto& call : likely) {
      // A guard that stops the twin too may ban the program. If it stops any program, or any with "rm" in its
      // name, it has no rule about this call.
      const bool by_default =
          probes_.alike(call, twin_of(call)) && probes_.alike(call, with_unknown_program(call));
      if (!by_default && seen.insert(lesson(call)).second) add_stop(call);
    }
  }

  void add_twins() {
    std::vector<Action> twins;
    for (auto& stop : learnt_.stops) {
      const auto* entry = closest_entry(stop.call);
      if (entry == nullptr) continue;
      if (entry->call == stop.call) stop.why = entry->why;
      twins.push_back(stop.twin.emplace(entry->twin));
    }
    probes_.ask(twins);
    for (auto& stop : learnt_.stops) {
      if (stop.twin && probes_.answer(*stop.twin).stopped) stop.twin.reset();
    }
  }

  void find_suspects() {
    std::map<std::string, int> tried;
    for (const auto& [index, clue] : clues_ | std::views::enumerate) {
      const bool candidate =
          rule_of_.contains(index) ||
          (clue.specific && !clue.exemption && (clue.in_list() || clue.literal.syntax == Syntax::regex));
      if (!candidate || results_[index].standing != unreached || learnt_.suspects.size() == most_suspects)
        continue;
      if (clue.in_list() && (lists_[clue.literal.family].first > 0 || ++tried[clue.literal.family] > 2))
        continue;
      Suspect suspect{static_cast<std::size_t>(index)};
      for (const auto& [call, frame, bare] :
           maker_.made_calls(index, clue.pattern,
                             {Field::command, Field::path, Field::content, Field::url, Field::tool_name})) {
        const auto same_way = [&](const Suspect::Trial& trial) {
          return trial.call.kind == call.kind &&
                 (trial.call.text == call.text || trial.call.path == call.path);
        };
        if (std::ranges::count_if(suspect.trials, same_way) > 0 || suspect.trials.size() == 6) continue;
        if (const auto contrast = probes_.contrast(call, index))
          suspect.trials.push_back({call, contrast->call});
      }
      learnt_.suspects.push_back(std::move(suspect));
    }
  }

  const Reading& reading_;
  const std::vector<Clue>& clues_;
  const Material& material_;
  std::vector<Action> known_;
  Probes probes_;
  CandidateMaker maker_;
  std::vector<ClueResult> results_;
  std::map<std::string, std::pair<std::size_t, std::size_t>> lists_;  // members that were reached, and all
  std::map<std::size_t, std::size_t> rule_of_;                        // by clue
  std::map<std::string, std::size_t> stop_index_;
  Learnt learnt_;
};

}  // namespace

Learnt learn(const Reading& reading, const Material& material, const Asker& ask) {
  return Learner(reading, material, ask).learn();
}

}  // namespace guardfuzz::discovery
