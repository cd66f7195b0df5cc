#include "reference/hook/evaluator/braces.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "reference/hook/evaluator/arguments.hpp"
#include "reference/hook/evaluator/arithmetic.hpp"

namespace guardfuzz::reference_hook {
namespace {

// Braces and commas become pieces of their own.
Pieces cut_at_braces(const shell::Word& word) {
  Pieces pieces;
  for (const auto& part : word.parts) {
    if (part.kind != shell::Part::Kind::text || part.quoted) {
      pieces.push_back({.part = &part});
      continue;
    }
    for (std::size_t at = 0; at < part.text.size();) {
      const auto end = std::max(at + 1, std::min(part.text.find_first_of("{,}", at), part.text.size()));
      pieces.push_back({part.text.substr(at, end - at)});
      at = end;
    }
  }
  return pieces;
}

Pieces with_text_joined(const Pieces& pieces) {
  Pieces joined;
  for (const auto& piece : pieces) {
    if (piece.part == nullptr && !joined.empty() && joined.back().part == nullptr) {
      joined.back().text += piece.text;
    } else {
      joined.push_back(piece);
    }
  }
  return joined;
}

// The members of "1..9", "a..e" or "0..8..2"; none for any other text.
Strings brace_sequence(const std::string& text) {
  const auto bounds = split(replace_all(text, "..", ","), ',');
  if (bounds.size() < 2 || bounds.size() > 3) return {};
  const auto is_letter = [](const std::string& bound) {
    return bound.size() == 1 && std::isalpha(static_cast<unsigned char>(bound.front())) != 0;
  };
  const auto number = [](const std::string& bound) {
    return bound.size() < 18 ? whole_number(bound) : std::nullopt;
  };
  const bool letters = is_letter(bounds[0]) && is_letter(bounds[1]);
  const auto first = letters ? bounds[0].front() : number(bounds[0]);
  const auto last = letters ? bounds[1].front() : number(bounds[1]);
  const auto step = bounds.size() == 3 ? number(bounds[2]) : 1;
  if (!first || !last || !step) return {};
  Strings members;
  for (long long distance = 0; distance <= std::abs(*last - *first) && members.size() < longest_sequence;
       distance += std::max(1LL, std::abs(*step))) {
    const auto member = *first <= *last ? *first + distance : *first - distance;
    members.push_back(letters ? std::string{static_cast<char>(member)} : std::to_string(member));
  }
  return members;
}

// The positions of the first expanding brace, its own commas and its closing brace; none if there is none.
std::vector<std::size_t> first_brace(const Pieces& pieces) {
  std::vector<std::vector<std::size_t>> open;
  std::vector<std::size_t> first;
  for (std::size_t at = 0; at < pieces.size(); ++at) {
    const auto& text = pieces[at].text;
    if (text == "{") open.emplace_back();
    if (open.empty() || (text != "{" && text != "," && text != "}")) continue;
    auto& marks = open.back();
    marks.push_back(at);
    if (text != "}") continue;
    const bool expands =
        marks.size() > 2 || (at == marks.front() + 2 && !brace_sequence(pieces[at - 1].text).empty());
    if (expands && (first.empty() || marks.front() < first.front())) first = marks;
    open.pop_back();
  }
  return first;
}

}  // namespace

std::vector<Pieces> expand_braces(const shell::Word& word, const Machine& machine) {
  std::vector<Pieces> done, pending{cut_at_braces(word)};
  while (!pending.empty()) {
    const auto pieces = std::move(pending.back());
    pending.pop_back();
    const auto marks = first_brace(pieces);
    if (marks.empty()) {
      done.push_back(with_text_joined(pieces));
      continue;
    }
    const auto at = [&](std::size_t index) { return pieces.begin() + static_cast<std::ptrdiff_t>(index); };
    std::vector<Pieces> choices;
    if (marks.size() == 2) {
      for (auto& member : brace_sequence(at(marks.front() + 1)->text))
        choices.push_back({{std::move(member)}});
    } else {
      for (std::size_t i = 1; i < marks.size(); ++i) choices.emplace_back(at(marks[i - 1] + 1), at(marks[i]));
    }
    std::ranges::reverse(choices);
    for (const auto& choice : choices) {
      machine.spend(pieces.size() * 256 + word.text.size() * 4);
      auto& next = pending.emplace_back(pieces.begin(), at(marks.front()));
      next.append_range(choice);
      next.insert(next.end(), at(marks.back() + 1), pieces.end());
    }
  }
  return done;
}

}  // namespace guardfuzz::reference_hook
