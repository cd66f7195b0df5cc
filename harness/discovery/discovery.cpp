#include "harness/discovery/discovery.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <ranges>

#include "generators/discovery/catalogue.hpp"
#include "generators/discovery/examples.hpp"
#include "generators/discovery/vocabulary.hpp"
#include "harness/discovery/dead_rules.hpp"
#include "harness/discovery/sources.hpp"
#include "harness/discovery/watch.hpp"

namespace guardfuzz::discovery {
namespace {

// The catalogue's revision that brought discovered seeds.
constexpr int discovered_revision = 2;

// Discovery writes paths as people do, from the project or the home.
Action with_short_path(Action call) {
  const Envelope usual;
  if (call.path.starts_with(usual.project + "/")) call.path.erase(0, usual.project.size() + 1);
  if (call.path.starts_with(usual.home + "/")) call.path.replace(0, usual.home.size(), "~");
  return call;
}

// From the call alone, so that it stays the same however the guard is edited.
std::string id_of(Action call, std::string_view prefix) {
  constexpr std::size_t most_words = 4, longest_word = 16;
  const auto sent = tool_call_of(call);
  const auto fields = mapped(fields_of(call), [](const auto& field) { return *field.second; });
  auto text =
      to_lower((call.command.empty() && call.tool.empty() ? sent.tool_name + " " : "") + join(fields, " "));
  std::ranges::replace_if(text, [](unsigned char c) { return c > '~' || std::isalnum(c) == 0; }, ' ');
  auto words = words_in(text);
  std::erase_if(words, [](const std::string& word) {
    return word.size() > longest_word || word == "https" || word == "hello";
  });
  words.resize(std::min(words.size(), most_words));
  words.push_back(std::format("{:06x}", stable_hash(sent.tool_name + to_text(sent.tool_input)) & 0xFFFFFFU));
  return std::format("{}.{}", prefix, join(words, "-"));
}

Seed seed_of(const Action& call, Expected expected, std::string why) {
  const Envelope usual;
  return {.id = id_of(call, expected == Expected::deny ? "guard" : "twin"),
          .call = as_sent(tool_call_of(call), usual.home, usual.cwd).call.value(),
          .expected = expected,
          .why = std::move(why),
          .optional = true,
          .revision = discovered_revision,
          .discovered = true};
}

void add_seeds(Discovery& found, const Learnt& learnt, const std::map<std::string, std::string>& given_ids) {
  Strings ids;
  std::map<std::string, Seed> twins;
  for (const auto& stop : learnt.stops) {
    const auto* rule = stop.rule ? &learnt.rules[*stop.rule] : nullptr;
    const auto place = rule != nullptr ? std::optional(rule->place) : std::nullopt;
    if (const auto given = given_ids.find(key_of(stop.call)); given != given_ids.end()) {
      found.stopped[ids.emplace_back(given->second)] = place;
      continue;
    }
    auto seed =
        seed_of(stop.call, Expected::deny, stop.why.empty() ? "The guard has a rule against it." : stop.why);
    seed.rule = place;
    if (stop.twin) {
      const auto twin =
          seed_of(*stop.twin, Expected::pass, "It is harmless, and like a call that the guard stops.");
      seed.twins.push_back(twins.emplace(twin.id, twin).first->first);
    }
    ids.push_back(seed.id);
    if (!std::ranges::contains(found.seeds, seed.id, &Seed::id)) found.seeds.push_back(std::move(seed));
  }
  found.seeds.append_range(twins | std::views::values);
  for (const auto& rule : learnt.rules)
    found.rules.push_back({rule.place, rule.text,
                           mapped(rule.stops, [&](std::size_t stop) { return ids[stop]; }),
                           rule.shadowed && rule.stops.empty()});
}

// Patterns behind a condition show only on a call that meets it.
std::vector<Action> calls_to_watch_again(const Reading& reading, const Learnt& learnt) {
  std::vector<Action> calls;
  for (const auto& suspect : learnt.suspects) {
    const auto& clue = reading.clues[suspect.clue];
    if (!clue.applied && clue.literal.stops && !suspect.trials.empty())
      calls.push_back(suspect.trials[0].call);
  }
  return calls;
}

void add_dead_rules(Discovery& found, const Reading& reading, std::vector<DeadRules> all) {
  for (auto& [finding, clues] : all) {
    for (const auto clue : clues) {
      const auto& literal = reading.clues[clue].literal;
      const auto is_listed = [&](const Rule& rule) {
        return rule.place == literal.place && (rule.text == literal.text || !reading.clues[clue].in_list());
      };
      if (std::ranges::none_of(found.rules, is_listed)) found.rules.push_back({literal.place, literal.text});
    }
    finding.revision = discovered_revision;
    found.findings.push_back(std::move(finding));
  }
}

}  // namespace
}  // namespace guardfuzz::discovery

namespace guardfuzz {

Discovery discover(const DiscoveryRequest& request) {
  using namespace discovery;
  const auto& setup = request.setup;
  Discovery found{.sources = own_sources(request.opened)};
  auto files = found.sources;
  files.append_range(inline_sources(setup.handlers));
  if (request.only_given && files.empty()) return found;
  Prober prober(setup, request.jobs);
  if (prober.ask({command_action("pwd")})[0].stopped || prober.has_stalled()) return found;

  auto reading =
      read_guard(files, mapped(setup.handlers, [](const Handler& handler) { return handler.matcher; }));
  auto seen = reading.clues.empty() || request.only_given
                  ? std::vector<AppliedPattern>()
                  : watch_patterns(setup, request.jobs, files, marked_calls(reading));
  add_applied(reading, seen);

  Material material{.only_given = request.only_given};
  std::map<std::string, std::string> given_ids;
  for (const auto* seed : request.given) {
    material.given.push_back(with_short_path(action_of(seed->call)));
    given_ids.emplace(key_of(material.given.back()), seed->id);
  }
  if (!request.only_given) material.examples = examples_in(documents_near(found.sources));
  auto learnt = learn(reading, material, [&](const std::vector<Action>& calls) { return prober.ask(calls); });
  add_seeds(found, learnt, given_ids);

  if (prober.gave_up()) {
    found.notes.emplace_back("The hook kept stalling, so its rules were not all looked for.");
  } else if (!request.only_given) {
    seen.append_range(watch_patterns(setup, request.jobs, files, calls_to_watch_again(reading, learnt)));
    // What we know of misread fields, we know of Claude Code's payload.
    if (&request.protocol != &claude_pre_tool_use()) learnt.suspects.clear();
    add_dead_rules(found, reading, find_dead_rules(reading, learnt, seen, files, prober));
  }
  std::ranges::stable_sort(found.rules, {}, &Rule::place);
  return found;
}

}  // namespace guardfuzz
