#include "generators/discovery/probes.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>

#include "oracle/shell/tree.hpp"

namespace guardfuzz::discovery {
namespace {

// Letters only, so that a time or a count in a reason makes no difference.
std::set<std::string> spoken_words(std::string_view text) {
  auto letters = to_lower(text);
  std::ranges::replace_if(letters, [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
  return split(letters, ' ') | std::ranges::to<std::set>();
}

std::set<std::string> without_words_of(std::set<std::string> words, Action call) {
  for (const auto* text : fields_of(call) | std::views::values) {
    for (const auto& word : spoken_words(*text)) words.erase(word);
  }
  return words;
}

}  // namespace

std::string key_of(const Action& call) {
  return join({std::to_string(static_cast<int>(call.kind)), call.command, call.path, call.text, call.url,
               call.tool, call.details.empty() ? "" : to_text(call.details)},
              "\t");
}

void Probes::ask(const std::vector<Action>& calls) {
  std::vector<Action> fresh;
  std::ranges::copy_if(calls, std::back_inserter(fresh),
                       [&](const Action& call) { return answers_.try_emplace(key_of(call)).second; });
  if (fresh.empty()) return;
  for (auto&& [call, answer] : std::views::zip(fresh, ask_(fresh))) {
    if (answer.stopped) stopped_kinds_.insert(call.kind);
    answers_[key_of(call)] = std::move(answer);
  }
}

std::set<std::string> Probes::gist(const Action& call) const {
  return without_words_of(spoken_words(answer(call).reason), call);
}

bool Probes::alike(const Action& one, const Action& other) const {
  return answer(one).stopped == answer(other).stopped &&
         without_words_of(gist(one), other) == without_words_of(gist(other), one);
}

const Probes::Clues& Probes::clues_in(const Action& call) {
  const auto [entry, added] = matched_.try_emplace(key_of(call));
  for (std::size_t i = 0; added && i < clues_.size(); ++i) {
    if (matches(clues_[i].pattern, call, clues_[i].fields)) entry->second.push_back(i);
  }
  return entry->second;
}

std::optional<Probes::Contrast> Probes::contrast(const Action& call, std::size_t clue) {
  constexpr std::size_t farthest = 300;
  const auto weight = [&](const Clues& lost) {
    return std::pair(std::ranges::count_if(lost, [&](std::size_t other) { return clues_[other].specific; }),
                     lost.size());
  };
  std::optional<Contrast> best;
  auto changed = call;
  for (const auto& [field, text] : fields_of(changed)) {
    if (!matches(clues_[clue].pattern, call, {field})) continue;
    for (auto at = std::min(text->size(), farthest); at-- > 0 && !(best && best->lost.empty());) {
      const char original = (*text)[at];
      if (is_one_of(original, " \n") || static_cast<unsigned char>(original) > '~') continue;
      (*text)[at] = original == 'q' ? 'z' : 'q';
      if (!matches(clues_[clue].pattern, changed, {field}) &&
          (field != Field::command || !shell::parse(*text).error)) {
        Clues lost;
        std::ranges::copy_if(clues_in(call), std::back_inserter(lost), [&](std::size_t other) {
          return clues_[other].literal.text != clues_[clue].literal.text &&
                 !matches(clues_[other].pattern, changed, clues_[other].fields);
        });
        if (!best || weight(lost) < weight(best->lost)) best = {changed, std::move(lost)};
      }
      (*text)[at] = original;
    }
  }
  return best;
}

}  // namespace guardfuzz::discovery
