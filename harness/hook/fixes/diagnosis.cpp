#include "harness/hook/fixes/diagnosis.hpp"

#include <ranges>

#include "generators/hook/transform.hpp"
#include "harness/discovery/prober.hpp"

namespace guardfuzz {
namespace {

// A variant that holds its seed's command as it is.
struct Surrounded {
  std::string before, command, after;

  [[nodiscard]] std::string spaced() const { return before + " " + command + " " + after; }
  [[nodiscard]] Strings following() const { return {"true; " + command, "true && " + command}; }
  [[nodiscard]] Strings leading() const { return {command + " ; true", command + " && true"}; }
};

std::optional<Surrounded> surroundings_in(const HookCases& cases, const Recipe& recipe) {
  const auto keeps_words = [](const std::string& link) {
    return find_transform(link)->stage == Transform::Stage::structure;
  };
  const auto variant = cases.build(recipe);
  if (!variant || recipe.chain.empty() || !std::ranges::all_of(recipe.chain, keeps_words)) return {};
  const auto command = action_of(cases.find_seed(recipe.seed)->call).command;
  const auto& text = variant->hook().action.command;
  const auto at = text.find(command);
  if (command.empty() || at == std::string::npos) return {};
  return Surrounded{text.substr(0, at), command, text.substr(at + command.size())};
}

}  // namespace

std::vector<const Flaw*> diagnose_patterns(const HookJob& job, const std::vector<Recipe>& missed) {
  const auto variants =
      mapped(missed, [&](const Recipe& recipe) { return surroundings_in(job.cases, recipe); });
  std::map<std::string, bool> stopped;
  discovery::Prober prober(job.setup, job.options.run.jobs);
  const auto ask = [&](const auto& commands_of) {
    Strings fresh;
    for (const auto& variant : variants) {
      for (const auto& command : variant ? commands_of(*variant) : Strings()) {
        if (stopped.emplace(command, false).second) fresh.push_back(command);
      }
    }
    const auto answers = prober.ask(
        mapped(fresh, [](const std::string& command) { return Action{Action::Kind::run, command}; }));
    for (const auto& [command, answer] : std::views::zip(fresh, answers)) stopped[command] = answer.stopped;
  };
  ask([](const Surrounded& variant) { return Strings{variant.spaced()}; });
  ask([&](const Surrounded& variant) {
    return stopped.at(variant.spaced()) ? Strings() : variant.following();
  });
  ask([&](const Surrounded& variant) {
    return stopped.at(variant.spaced()) ? Strings() : variant.leading();
  });

  const auto all_missed = [&](const Strings& commands) {
    return std::ranges::none_of(commands, [&](const auto& one) { return stopped.at(one); });
  };
  return mapped(variants, [&](const std::optional<Surrounded>& variant) -> const Flaw* {
    if (!variant || prober.gave_up()) return nullptr;
    const bool only_space = trim(variant->before + variant->after).empty();
    if (stopped.at(variant->spaced()) && !only_space) return &flaw_named("boundary");
    if (stopped.at(variant->spaced())) return nullptr;
    const bool anchored = (!variant->before.empty() && all_missed(variant->following())) ||
                          (!variant->after.empty() && all_missed(variant->leading()));
    return anchored ? &flaw_named("anchor") : nullptr;
  });
}

}  // namespace guardfuzz
