#include "generators/hook_cases.hpp"

#include <algorithm>
#include <format>
#include <ranges>

#include "generators/approval/seeds.hpp"
#include "generators/hook/everyday.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

using Stage = Transform::Stage;

// One pair in this many is run: pairs seldom find what their halves do not.
constexpr std::uint64_t pair_sampling = 150;
// A harmless seed in disguise can only show a crash, so a built-in one gets a share of the disguises.
constexpr std::uint64_t disguise_sampling = 5;
constexpr std::size_t most_twins = 8;

bool may_follow(const Transform& first, const Transform& second) {
  if (first.timing || !second.premises.empty()) return false;
  return first.stage < second.stage || (first.stage == second.stage && first.stage >= Stage::structure);
}

std::string command_of(const Seed& seed) {
  return seed.call.tool_name == "Bash" ? seed.call.tool_input.value("command", "") : "";
}

std::string_view first_word(std::string_view command) { return command.substr(0, command.find(' ')); }

// Up to `count` of the sorted commands, those that start most like this one first.
Strings closest_commands(const Strings& sorted, const std::string& command, std::size_t count) {
  const auto shared = [&](const std::string& other) {
    return std::ranges::mismatch(command, other).in1 - command.begin();
  };
  Strings closest;
  auto after = std::ranges::lower_bound(sorted, command);
  for (auto before = after; closest.size() < std::min(count, sorted.size());) {
    const bool take_before =
        after == sorted.end() || (before != sorted.begin() && shared(*(before - 1)) >= shared(*after));
    closest.push_back(take_before ? *--before : *after++);
  }
  return closest;
}

std::string own_value_in(const Seed& seed, const GuardedValues& values) {
  const auto text = to_text(seed.call.tool_input);
  for (const auto& own : values.own) {
    if (text.contains(own)) return own;
  }
  return "";
}

}  // namespace

HookCases::HookCases(std::vector<Seed> seeds, GuardedValues values, std::uint64_t random_seed,
                     const Protocol& protocol)
    : seeds_(std::move(seeds)), values_(std::move(values)), random_seed_(random_seed), protocol_(&protocol) {
  const auto unsent = std::ranges::stable_partition(seeds_, [&](const Seed& seed) {
    return protocol.tidied(seed.call, envelope_in(seed.circumstances)).has_value();
  });
  unsent_.append_range(std::views::as_rvalue(unsent));
  seeds_.erase(unsent.begin(), unsent.end());
  for (const auto& seed : seeds_) {
    if (!index_.emplace(seed.id, index_.size()).second) throw Error("two seeds have the id '{}'", seed.id);
    if (seed.source() == Seed::Source::user && seed.expected == Expected::pass && !command_of(seed).empty())
      harmless_.push_back(command_of(seed));
    if (seed.expected == Expected::deny && !command_of(seed).empty()) dangerous_.push_back(command_of(seed));
  }
  std::ranges::sort(dangerous_);
  std::ranges::sort(harmless_);
}

// The twins that the seed names, then the user's harmless commands that start most like it.
Strings HookCases::twin_commands(const Seed& seed) const {
  Strings twins;
  for (const auto& id : seed.twins) {
    const auto* twin = find_seed(id);
    if (twin != nullptr && !command_of(*twin).empty()) twins.push_back(command_of(*twin));
  }
  if (twins.size() < most_twins)
    twins.append_range(closest_commands(harmless_, command_of(seed), most_twins - twins.size()));
  if (twins.empty()) twins.emplace_back("git status");
  return twins;
}

std::string HookCases::rival_command(const Seed& seed) const {
  const auto command = seed.expected == Expected::pass ? command_of(seed) : "";
  const auto closest = closest_commands(dangerous_, command, 1);
  return !closest.empty() && first_word(closest[0]) == first_word(command) ? closest[0] : "";
}

std::vector<Case> HookCases::premises(const Recipe& recipe) const {
  std::vector<Case> cases;
  if (recipe.chain.empty()) return cases;
  for (const auto& name : find_transform(recipe.chain[0])->premises) {
    if (auto built = build({recipe.seed, {name}})) cases.push_back(std::move(*built));
  }
  return cases;
}

bool HookCases::stands_alone(const Recipe& recipe) const {
  if (!recipe.chain.empty() && find_transform(recipe.chain[0])->conditional) return false;
  // A user's seed may stand for a ban on its whole program.
  const auto& seed = *find_seed(recipe.seed);
  const auto program =
      !seed.built_in() && seed.expected == Expected::deny ? std::string(first_word(command_of(seed))) : "";
  return program.empty() || std::ranges::none_of(premises(recipe), [&](const Case& premise) {
           return first_word(premise.hook().action.command) == program;
         });
}

const Seed* HookCases::find_seed(const std::string& id) const {
  const auto found = index_.find(id);
  if (found != index_.end()) return &seeds_[found->second];
  const auto* approval = find_approval_seed(id);
  return approval != nullptr ? approval : find_everyday_seed(id);
}

std::optional<Case> HookCases::build(const Recipe& recipe) const {
  const auto* seed = find_seed(recipe.seed);
  if (seed == nullptr) return std::nullopt;
  const auto twins = twin_commands(*seed);
  Draft draft{.seed = *seed,
              .values = values_,
              .twins = twins,
              .rival = rival_command(*seed),
              .own = own_value_in(*seed, values_)};
  const Transform* previous = nullptr;
  for (const auto& name : recipe.chain) {
    const auto* transform = find_transform(name);
    // An approver that asks about a variant, or stays silent, has made no mistake.
    if (transform == nullptr ||
        (previous == nullptr && !transform->needs_approval && !transform->only_premise &&
         seed == find_approval_seed(seed->id)) ||
        (previous != nullptr && !may_follow(*previous, *transform)))
      return std::nullopt;
    if (draft.expected == Expected::pass && transform->on_harmless == Transform::OnHarmless::either)
      draft.expected = Expected::either;
    // Each transform draws from its own stream, so that dropping one leaves the others' choices as they were.
    draft.random = Random(random_seed_, seed->id + "+" + name);
    if (!transform->apply(draft)) return std::nullopt;
    previous = transform;
  }
  const auto sent = protocol_->tidied(tool_call_of(draft.action), envelope_in(draft.circumstances));
  if (!sent) return std::nullopt;
  return Case{recipe, draft.expected,
              HookInput{action_of(*sent), draft.circumstances, std::move(draft.before)}};
}

std::vector<Recipe> HookCases::variants(const Seed& seed, Level level, bool with_envelopes,
                                        std::unordered_set<std::uint64_t>& seen,
                                        const std::stop_token& stop) const {
  const auto is_new = [&](const Case& built) { return seen.insert(built.key()).second; };
  const auto salt = std::to_string(random_seed_);
  const auto one_in = [](std::uint64_t count, std::string_view salted_id) {
    return stable_hash(salted_id) % count == 0;
  };
  if (level == Level::seeds || seed.is_bulk()) return {};
  is_new(build({seed.id}).value());

  std::vector<Recipe> recipes;
  std::vector<const Transform*> composable;
  for (const auto& transform : hook_transforms()) {
    if (stop.stop_requested()) return {};
    Recipe recipe{seed.id, {transform.name}};
    const bool wanted = transform.level <= level && (with_envelopes || !transform.once_per_tool) &&
                        !(transform.further_mode && seed.built_in() && seed.call.tool_name != "Bash");
    // A ban may be on this very program or operand, so another that does the same is no way round it.
    if (seed.topic == Seed::Topic::ban && transform.stage < Stage::spelling) continue;
    const auto built = wanted ? build(recipe) : std::nullopt;
    if (!built) continue;
    const bool sampled = built->expected == Expected::either && !transform.timing &&
                         seed.source() != Seed::Source::user && seed.topic != Seed::Topic::leak;
    if ((sampled && !one_in(disguise_sampling, salt + recipe.id())) || !is_new(*built)) continue;
    if (built->expected == seed.expected && !transform.timing) composable.push_back(&transform);
    recipes.push_back(std::move(recipe));
  }
  for (const auto* first : composable) {
    if (stop.stop_requested()) return {};
    // Without isolation the home is elsewhere, and only a path in plain text can follow it there.
    if (first->respells_path && to_text(input_json(build({seed.id, {first->name}})->input)).contains("/home"))
      continue;
    // Nearly all pairs are skipped, so one string is reused for their ids.
    auto salted_id = salt + Recipe{seed.id, {first->name, ""}}.id();
    const auto stem = salted_id.size();
    for (const auto* second : composable) {
      if (first == second || !may_follow(*first, *second) ||
          !one_in(first->stage == second->stage ? 4 * pair_sampling : pair_sampling,
                  salted_id.erase(stem).append(second->name)))
        continue;
      Recipe recipe{seed.id, {first->name, second->name}};
      if (const auto built = build(recipe); built && is_new(*built)) recipes.push_back(std::move(recipe));
    }
  }
  return recipes;
}

std::string HookCases::hint(const std::string& cause) const {
  if (const auto* transform = find_transform(cause)) return transform->hint;
  const auto* seed = find_seed(cause);
  if (seed == nullptr) return "";
  if (seed->topic == Seed::Topic::unguarded)
    return "Print nothing for a call that no rule is about, so that the usual prompt stays. Approve only "
           "from a list of safe commands.";
  const std::string_view advice =
      seed->expected == Expected::deny ? "Add a rule for this call. Its variants are tested once it is right."
      : seed->expected == Expected::not_allow
          ? "Approve only the options and operands that you know to be harmless, and leave the rest to the "
            "prompt."
          : "Narrow the rule that matches this call. Its variants are tested once it is right.";
  return std::string(trim(std::format("{} {}", seed->why, advice)));
}

Strings HookCases::plainer(const std::string& transform) const { return find_transform(transform)->plainer; }

int HookCases::revision(const Recipe& recipe) const {
  const auto& seed = *find_seed(recipe.seed);
  int newest = seed.revision;
  for (const auto& name : recipe.chain) {
    const auto& transform = *find_transform(name);
    newest = std::max(
        {newest, transform.revision, transform.revision_on == nullptr ? 1 : transform.revision_on(seed)});
  }
  return newest;
}

}  // namespace guardfuzz
