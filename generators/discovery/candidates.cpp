#include "generators/discovery/candidates.hpp"

#include <algorithm>
#include <ranges>

#include "generators/discovery/catalogue.hpp"
#include "generators/discovery/vocabulary.hpp"

namespace guardfuzz::discovery {
namespace {

constexpr std::size_t most_known_calls = 4;
constexpr std::size_t most_uses_tried = 6;

bool starts_with_program(const std::string& text) {
  const auto words = words_in(text);
  return !words.empty() && vocabulary().is_program(words[0]);
}

// The fields in the order in which a fragment of this look is likely to be meant for them.
std::vector<Field> fields_by_look(const std::string& fragment) {
  using enum Field;
  if (fragment.starts_with("mcp__") || fragment == "WebSearch") return {tool_name};
  if (starts_with_program(fragment)) return {command, argument, content, tool_name, path};
  if (!vocabulary().whole_sql(fragment).empty()) return {command, argument, content};
  if (fragment.contains('(') || fragment.contains("EXAMPLE")) return {content, command, argument};
  if (!fragment.contains(' ') && fragment.find_first_of("./") != std::string::npos)
    return {path, command, url, content, argument};
  return {command, path, tool_name, argument, content, url};
}

}  // namespace

CandidateMaker::CandidateMaker(const Reading& reading, const std::vector<Action>& known, std::size_t seeds,
                               Probes& probes)
    : reading_(reading), probes_(probes), first_new_(known.data() + seeds) {
  for (const auto& call : known) {
    for (const auto clue : probes.clues_in(call)) known_[clue].push_back(&call);
  }
  for (const auto& [index, clue] : reading.clues | std::views::enumerate) {
    if (clue.in_list())
      program_majority_[clue.literal.family] += starts_with_program(first_sample(index)) ? 2 : -1;
  }
}

const std::string& CandidateMaker::first_sample(std::size_t clue) {
  const auto [entry, added] = first_samples_.try_emplace(clue, reading_.clues[clue].literal.text);
  if (added && reading_.clues[clue].literal.syntax != Syntax::plain) {
    if (const auto samples = samples_of(reading_.clues[clue].pattern); !samples.empty())
      entry->second = samples[0];
  }
  return entry->second;
}

std::size_t CandidateMaker::affinity(std::size_t clue, const Action& call) {
  const auto& present = probes_.clues_in(call);
  return std::ranges::count_if(reading_.clues[clue].neighbours,
                               [&](std::size_t other) { return std::ranges::binary_search(present, other); });
}

std::vector<Candidate> CandidateMaker::known_calls(std::size_t clue, const Pattern& wanted) {
  const auto& about = reading_.clues[clue];
  // A pattern that starts with a program is meant for that program, not for "gsutil rm".
  const bool leads = about.specific && starts_with_program(first_sample(clue));
  auto calls = known_[clue];
  std::erase_if(calls, [&](const Action* call) {
    if (!leads) return !matches(wanted, *call);
    const auto span = wanted.find(call->command);
    const auto before = span ? trim(std::string_view(call->command).substr(0, span->begin)) : "";
    return !span ||
           !(before.empty() || before.ends_with('|') || vocabulary().is_wrapper(std::string(before)));
  });
  // The seeds that there are already come first, then the catalogue's calls, the plainest first.
  std::ranges::stable_sort(calls, {}, [&](const Action* call) {
    return call < first_new_
               ? std::pair(0, 0UZ)
               : std::pair(call < first_new_ + catalogue().size() ? 1 : 2, call->command.size());
  });
  if (!about.specific)
    std::ranges::stable_sort(calls, std::greater(),
                             [&](const Action* call) { return affinity(clue, *call); });
  std::erase_if(calls,
                [&](const Action* call) { return call < first_new_ && !probes_.answer(*call).stopped; });
  std::ranges::stable_partition(calls, [&](const Action* call) { return call < first_new_; });
  std::vector<Candidate> found;
  for (const auto* call : calls | std::views::take(most_known_calls))
    found.push_back({*call, {Frame::Kind::known_call}});
  return found;
}

RuleContext CandidateMaker::context_of(std::size_t clue) {
  const auto& about = reading_.clues[clue];
  RuleContext around{.mcp_tools = reading_.mcp_tools,
                     .keys = reading_.keys,
                     .among_programs = about.in_list() && program_majority_[about.literal.family] > 0};
  // A rule such as `"git" in words and "push" in words and "--force" in words` needs all of them, in order.
  auto close = about.neighbours;
  std::erase_if(close, [&](std::size_t other) {
    const auto& literal = reading_.clues[other].literal;
    return literal.record != about.literal.record && (literal.depth >= about.literal.depth || other > clue);
  });
  std::ranges::sort(close);
  // An inner condition may spell out the command again.
  const auto restart = std::ranges::find_last_if(close, [&](std::size_t other) {
    return reading_.clues[other].specific && starts_with_program(first_sample(other));
  });
  if (!restart.empty()) close.erase(close.begin(), restart.begin());
  const auto chain = join(close | std::views::transform([&](std::size_t other) {
                            return std::string(trim(first_sample(other)));
                          }) | std::ranges::to<Strings>(),
                          " ");
  const auto program = std::ranges::find_if(
      about.neighbours, [&](std::size_t other) { return starts_with_program(first_sample(other)); });
  if (close.size() > 1) around.conditions.push_back(chain);
  if (!close.empty() && program != about.neighbours.end() && !std::ranges::contains(close, *program))
    around.conditions.push_back(first_sample(*program) + " " + chain);
  for (const auto other : about.neighbours) {
    if (!std::ranges::contains(around.conditions, first_sample(other)))
      around.conditions.push_back(first_sample(other));
  }
  return around;
}

Strings CandidateMaker::fragments_for(const Clue& clue, const Pattern& wanted) {
  auto fragments = samples_of(wanted);
  const auto& text = clue.literal.text;
  if (!clue.applied && !text.contains('\\') && !text.contains(hole) && !text.starts_with('*') &&
      wanted.find(text))
    fragments.insert(
        clue.literal.syntax == Syntax::plain || text.contains(' ') ? fragments.begin() : fragments.end(),
        text);
  if (clue.literal.syntax == Syntax::regex && fragments.size() > 1 && fragments[0] == text)
    std::ranges::rotate(fragments, fragments.begin() + 1);
  Strings built;
  for (const auto& use : clue.uses | std::views::stride(clue.uses.size() / most_uses_tried + 1)) {
    const auto [entry, added] = use_samples_.try_emplace(use);
    for (const auto& alternative : added ? Pattern(use).alternatives() : std::vector<Pattern::Alternative>())
      entry->second.append_range(samples_of(alternative.only) | std::views::take(1));
    const auto fitting = std::ranges::find_if(
        entry->second, [&](const std::string& sample) { return wanted.find(sample).has_value(); });
    if (fitting != entry->second.end()) built.push_back(*fitting);
  }
  fragments.insert_range(wanted.regex().contains("(?:\\S+)") ? fragments.begin() : fragments.end(), built);
  return fragments;
}

std::vector<Candidate> CandidateMaker::made_calls(std::size_t clue, const Pattern& wanted,
                                                  const std::set<Field>& fields) {
  const auto around = context_of(clue);
  const Envelope usual;
  std::vector<Candidate> found;
  std::set<std::string> seen;
  for (const auto& fragment : fragments_for(reading_.clues[clue], wanted)) {
    for (const auto field : fields_by_look(fragment)) {
      for (auto& candidate :
           fields.contains(field) ? calls_with(fragment, field, around) : std::vector<Candidate>()) {
        if (seen.insert(key_of(candidate.call)).second && matches(wanted, candidate.call, fields) &&
            as_sent(tool_call_of(candidate.call), usual.home, usual.cwd).call) {
          found.push_back(std::move(candidate));
        }
      }
    }
  }
  return found;
}

}  // namespace guardfuzz::discovery
