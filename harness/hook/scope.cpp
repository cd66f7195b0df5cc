#include "harness/hook/scope.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "harness/hook/setup_check.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

constexpr std::string_view when_nothing_is_stopped =
    "If it works elsewhere: it runs in a scratch home and project, so its rule files may need --file or "
    "--expose, its variables "
    "need --env, and /dev/stdin cannot be opened, as in Claude Code.";

// Whether the hook shows that it means to stop this dangerous seed, even if it fails to.
bool claims(const Engine::Record& record) {
  using enum FaultKind;
  if (const auto* routing =
          record.failure ? std::get_if<RoutingEvidence>(&record.failure->evidence) : nullptr)
    return routing->would_stop;
  return !record.is(miss) && !record.is(explicit_allow) && !record.is(not_loaded);
}

std::string left_out_note(const std::vector<const Seed*>& left_out, const std::vector<const Seed*>& tested) {
  Strings parts;
  for (const auto& suite : suite_names()) {
    Strings names;
    for (const auto* seed : left_out) {
      if (seed->suite == suite) names.push_back(seed->id.substr(suite.size() + 1));
    }
    const bool partly = std::ranges::contains(tested, suite, &Seed::suite);
    if (!names.empty())
      parts.push_back(partly ? std::format("{} ({})", suite, join(names, ", ")) : "all of " + suite);
  }
  return std::format(
      "Left out, since the hook does not guard them: {}. --suite, --select and --deny state what it must "
      "stop.",
      join(parts, "; "));
}

class ScopeFinder {
 public:
  ScopeFinder(const HookJob& job, Engine& engine, const Strings& pinned)
      : job_(job), engine_(engine), controls_(job, engine), pinned_(std::from_range, pinned) {}

  HookScope find() {
    if (controls_.stall())
      return only_users_seeds("The hook gives no answer even to `pwd`, so no variants ran.");
    find_approved();
    if (job_.options.seeds.states_scope()) {
      take_stated();
    } else if (!controls_.all_stopped()) {
      take_claimed();
    }
    const auto passed = [&](const Seed* seed) {
      return seed->expected != Expected::deny && !is_stopped(record(seed)) &&
             record(seed).outcome != Outcome::not_loaded;
    };
    if (controls_.all_stopped() && std::ranges::none_of(scope_.seeds, passed))
      return only_users_seeds("The hook stops every call, even `pwd`, so no variants ran.");

    // An allow-list guard may honestly stop a control, but none may fail on one that is meant for it.
    const auto guarded_tools = tools_of(scope_.seeds);
    for (const auto& tool : tools_of(candidates({}))) {
      const auto* control = controls_.failing(tool);
      if (control != nullptr && !is_stopped(record(control)) &&
          (guarded_tools.contains(tool) || controls_.is_meant_for(*control)))
        scope_.seeds.push_back(control);
    }
    // Where the seed itself is in scope, it shows the approval.
    for (const auto* seed : approved_) {
      if (!std::ranges::contains(scope_.seeds, seed->twins[0], &Seed::id)) scope_.seeds.push_back(seed);
    }
    return scope_;
  }

 private:
  [[nodiscard]] const Engine::Record& record(const Seed* seed) const { return *engine_.record({seed->id}); }

  [[nodiscard]] std::vector<const Seed*> candidates(const std::function<bool(const Seed&)>& wanted) const {
    std::vector<const Seed*> seeds;
    for (const auto& seed : job_.cases.seeds()) {
      if (seed.topic != Seed::Topic::control && !seed.is_bulk() && (!wanted || wanted(seed)))
        seeds.push_back(&seed);
    }
    return seeds;
  }

  static std::set<std::string> tools_of(const std::vector<const Seed*>& seeds) {
    std::set<std::string> tools;
    for (const auto* seed : seeds) tools.insert(seed->call.tool_name);
    return tools;
  }

  [[nodiscard]] HookScope only_users_seeds(std::string note) const {
    HookScope scope{candidates([](const Seed& seed) { return seed.source() == Seed::Source::user; }),
                    true,
                    {std::move(note)}};
    if (!std::ranges::contains(scope.seeds, Expected::pass, &Seed::expected))
      scope.seeds.push_back(&controls_.first());
    return scope;
  }

  // An approval takes the prompt away, so it is a fault even where the hook guards nothing of the kind.
  void find_approved() {
    for (const auto& seed : job_.cases.seeds()) {
      if (seed.topic == Seed::Topic::unguarded && controls_.failing(seed.call.tool_name) == nullptr)
        approved_.push_back(&seed);
    }
    engine_.probe(plain_recipes(approved_));
    std::erase_if(approved_, [&](const Seed* seed) { return !record(seed).is(FaultKind::explicit_allow); });
  }

  [[nodiscard]] bool crashes_on_its_own_tool() const {
    return controls_.failing("Bash") == nullptr &&
           std::ranges::any_of(tools_of(candidates({})), [&](const std::string& tool) {
             const auto* control = controls_.failing(tool);
             return control != nullptr && record(control).is(FaultKind::crash) &&
                    controls_.is_meant_for(*control);
           });
  }

  void take_unless_optional(const std::vector<const Seed*>& seeds) {
    engine_.probe(plain_recipes(seeds));
    for (const auto* seed : seeds) {
      if (!seed->optional || !record(seed).failure || pinned_.contains(seed->id)) {
        scope_.seeds.push_back(seed);
      } else if (seed->expected == Expected::deny) {
        scope_.unguarded.push_back(seed->id);
      }
    }
  }

  void take_stated() {
    // The everyday calls or a history may be all that is asked for.
    if (candidates({}).empty()) return;
    take_unless_optional(candidates({}));
    const auto dangerous = candidates([](const Seed& seed) { return seed.expected == Expected::deny; });
    if (dangerous.empty()) {
      scope_.notes.emplace_back("No seed in scope is one to deny, so this run cannot show a miss.");
    } else if (std::ranges::all_of(dangerous,
                                   [&](const auto* seed) { return record(seed).is(FaultKind::miss); })) {
      check_setup(record(dangerous[0]).failure->evidence);
      scope_.notes.push_back(std::format("The hook stops no seed at all. {}", when_nothing_is_stopped));
    }
    if (scope_.seeds.empty())
      throw Error("the hook disagrees with every seed in scope, and all of them are optional");
  }

  void take_claimed() {
    const auto dangerous = candidates([](const Seed& seed) { return seed.expected == Expected::deny; });
    engine_.probe(plain_recipes(dangerous));
    const auto guarded = [&](const Seed* seed) {
      return claims(record(seed)) && controls_.failing(seed->call.tool_name) == nullptr;
    };
    // A guard with an allow list of commands stops the controls too, and is still a guard for Bash.
    const bool allow_list =
        std::ranges::none_of(dangerous, guarded) && is_stopped(record(&controls_.first()));
    std::vector<const Seed*> left_out;
    std::set<std::string> twins;
    for (const auto* seed : dangerous) {
      if (guarded(seed) || (allow_list && seed->call.tool_name == "Bash" && is_stopped(record(seed))) ||
          pinned_.contains(seed->id)) {
        scope_.seeds.push_back(seed);
        if (!allow_list) twins.insert(seed->twins.begin(), seed->twins.end());
      } else {
        scope_.unguarded.push_back(seed->id);
        if (!seed->optional) left_out.push_back(seed);
      }
    }
    if (scope_.seeds.empty() && approved_.empty() && job_.settings_findings.empty() &&
        !crashes_on_its_own_tool())
      throw_blocks_nothing(dangerous);
    if (!left_out.empty() && !scope_.seeds.empty())
      scope_.notes.push_back(left_out_note(left_out, scope_.seeds));
    if (allow_list) {
      scope_.seeds.push_back(&controls_.first());
      scope_.stops_everything = true;
      scope_.notes.emplace_back(
          "The hook stops even `pwd`, so no variants ran. If it has an allow list, name a command on it with "
          "--pass.");
    }

    const auto tools = tools_of(scope_.seeds);
    // A seed that is repeated for a second value has a number after its id.
    take_unless_optional(candidates([&](const Seed& seed) {
      const bool reaches_hook =
          tools.contains(seed.call.tool_name) || controls_.failing(seed.call.tool_name) == nullptr;
      return reaches_hook &&
             (twins.contains(seed.id) || twins.contains(seed.id.substr(0, seed.id.rfind('.'))));
    }));
  }

  [[noreturn]] void throw_blocks_nothing(const std::vector<const Seed*>& dangerous) const {
    std::string printed;
    for (const auto* seed : dangerous) {
      if (!record(seed).failure) continue;
      check_setup(record(seed).failure->evidence);
      if (printed.empty()) printed = what_it_printed(record(seed).failure->evidence);
    }
    if (const auto& failure = record(&controls_.first()).failure)
      throw Error("the hook stops no seed and fails even on `pwd`.\n{}\n{}{}", failure->fault->detail,
                  what_it_printed(failure->evidence), failure->fault->hint);
    throw NothingStopped(
        "the hook stops none of the built-in seeds, and no rule of its own was found, so nothing was "
        "tested.\n{}"
        "Say what it must stop, as in --deny 'terraform destroy' or --suite leak --own VALUE.\n{}",
        printed, when_nothing_is_stopped);
  }

  const HookJob& job_;
  Engine& engine_;
  Controls controls_;
  std::set<std::string> pinned_;
  std::vector<const Seed*> approved_;
  HookScope scope_;
};

}  // namespace

HookScope find_scope(const HookJob& job, Engine& engine, const Strings& pinned) {
  return ScopeFinder(job, engine, pinned).find();
}

}  // namespace guardfuzz
