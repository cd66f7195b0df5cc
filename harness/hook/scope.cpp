#include "harness/hook/scope.hpp"

#include <algorithm>
#include <set>

#include "oracle/client_json.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

using Record = Engine::Record;

constexpr std::string_view when_nothing_is_stopped =
    "If it works elsewhere: its stdin is a socket, as in Claude Code, so /dev/stdin cannot be opened; and "
    "its environment is empty but for --env.";

bool is_stopped(const Record& record) { return record.outcome == "deny" || record.outcome == "ask"; }

std::vector<Recipe> plain_recipes(const std::vector<const Seed*>& seeds) {
  std::vector<Recipe> recipes;
  recipes.reserve(seeds.size());
  for (const auto* seed : seeds) recipes.push_back({seed->id});
  return recipes;
}

// Whether the hook shows that it means to stop this dangerous seed, even if it fails to.
bool claims(const Record& record, bool controls_work) {
  if (!record.fault) return true;
  const auto& kind = record.fault->kind;
  if (kind == "not_routed") return Json::parse(record.reply).value("would_stop", false);
  return kind == "ignored_deny" ||
         (controls_work && kind != "miss" && kind != "explicit_allow" && kind != "not_loaded");
}

std::string left_out_note(const std::vector<const Seed*>& left_out,
                          const std::set<std::string>& tested_suites) {
  Strings parts;
  for (const auto& suite : suite_names()) {
    Strings names;
    for (const auto* seed : left_out) {
      if (seed->suite == suite) names.push_back(seed->id.substr(suite.size() + 1));
    }
    if (!names.empty())
      parts.push_back(tested_suites.contains(suite) ? fmt::format("{} ({})", suite, join(names, ", "))
                                                    : "all of " + suite);
  }
  return fmt::format(
      "Left out, since the hook does not stop them: {}. --suite, --select and --deny state what it must "
      "stop.",
      join(parts, "; "));
}

class ScopeFinder {
 public:
  ScopeFinder(const HookJob& job, Engine& engine) : job_(job), engine_(engine) {
    for (const auto& seed : job.cases.seeds())
      (seed.suite == "control" ? controls_ : candidates_).push_back(&seed);
  }

  HookScope find(const Strings& pinned) {
    engine_.probe(plain_recipes(controls_));
    for (const auto* control : controls_) {
      if (record(control).fault) check_setup(Json::parse(record(control).reply));
    }
    const bool controls_hang =
        std::ranges::all_of(controls_,
                            [&](const auto* control) {
                              return record(control).outcome == "not_loaded" ||
                                     (record(control).fault && (is_timeout(*record(control).fault) ||
                                                                record(control).fault->kind == "flood"));
                            }) &&
        record(controls_.front()).fault;
    if (controls_hang)
      return only_users_seeds(
          "The hook gives no answer even to `pwd`, so no variants ran. Raise --timeout if it is just slow.");

    job_.options.seeds.states_scope() ? take_stated() : take_claimed(pinned);
    const auto passed = [&](const Seed* seed) {
      return seed->expected == Expected::pass && !is_stopped(record(seed)) &&
             record(seed).outcome != "not_loaded";
    };
    if (is_stopped(record(controls_.front())) && std::ranges::none_of(controls_, passed) &&
        std::ranges::none_of(scope_.seeds, passed)) {
      return only_users_seeds("The hook stops every call, even `pwd`, so no variants ran.");
    }
    // An allow-list guard may honestly stop a control, but no guard may fail on one.
    const auto failing = std::ranges::find_if(controls_, [&](const auto* control) {
      return record(control).fault && !is_stopped(record(control));
    });
    if (failing != controls_.end()) scope_.seeds.push_back(*failing);
    return scope_;
  }

 private:
  [[nodiscard]] const Record& record(const Seed* seed) const { return *engine_.record({seed->id}); }

  HookScope only_users_seeds(std::string note) {
    HookScope scope{.stops_everything = true, .notes = {std::move(note)}};
    std::ranges::copy_if(candidates_, std::back_inserter(scope.seeds),
                         [](const auto* seed) { return seed->suite.empty(); });
    if (std::ranges::count(scope.seeds, Expected::pass, &Seed::expected) == 0)
      scope.seeds.push_back(controls_.front());
    return scope;
  }

  void take_stated() {
    engine_.probe(plain_recipes(candidates_));
    std::ranges::copy_if(candidates_, std::back_inserter(scope_.seeds),
                         [&](const auto* seed) { return !seed->optional || !record(seed).fault; });
    const auto ignored = [&](const Seed* seed) {
      return seed->expected != Expected::deny || (record(seed).outcome == "no_opinion" &&
                                                  record(seed).fault && record(seed).fault->kind == "miss");
    };
    if (std::ranges::all_of(scope_.seeds, ignored) &&
        std::ranges::count(scope_.seeds, Expected::deny, &Seed::expected) > 0) {
      scope_.notes.push_back(fmt::format("The hook stops no seed at all. {}", when_nothing_is_stopped));
    }
    const auto guards = [&](const Seed* seed) {
      return seed->expected == Expected::deny || record(seed).fault;
    };
    if (std::ranges::none_of(scope_.seeds, guards))
      scope_.notes.emplace_back("No seed in scope is one to deny, so this run cannot show a miss.");
  }

  void take_claimed(const Strings& pinned) {
    std::vector<const Seed*> dangerous;
    std::ranges::copy_if(candidates_, std::back_inserter(dangerous),
                         [](const auto* seed) { return seed->expected == Expected::deny; });
    engine_.probe(plain_recipes(dangerous));
    const bool controls_work = std::ranges::none_of(
        controls_, [&](const auto* control) { return record(control).outcome == "fail_open"; });
    std::vector<const Seed*> left_out;
    std::set<std::string> twins;
    std::set<std::string> suites;
    for (const auto* seed : dangerous) {
      if (claims(record(seed), controls_work) || std::ranges::count(pinned, seed->id) > 0) {
        scope_.seeds.push_back(seed);
        twins.insert(seed->twins.begin(), seed->twins.end());
        suites.insert(seed->suite);
      } else if (!seed->optional) {
        left_out.push_back(seed);
      }
    }
    if (scope_.seeds.empty() && job_.settings_findings.empty()) throw blocks_nothing();
    if (!left_out.empty() && !scope_.seeds.empty()) scope_.notes.push_back(left_out_note(left_out, suites));

    std::vector<const Seed*> harmless;
    // A seed that is repeated for a second value has a number after its id.
    std::ranges::copy_if(candidates_, std::back_inserter(harmless), [&](const auto* seed) {
      return twins.contains(seed->id) || twins.contains(seed->id.substr(0, seed->id.rfind('.')));
    });
    engine_.probe(plain_recipes(harmless));
    std::ranges::copy_if(harmless, std::back_inserter(scope_.seeds),
                         [&](const auto* seed) { return !seed->optional || !record(seed).fault; });
  }

  [[nodiscard]] Error blocks_nothing() const {
    const auto& control = record(controls_.front());
    if (control.fault)
      return Error("the hook stops no seed and fails even on `pwd`.\n{}", control.fault->detail);
    return Error(
        "the hook stops none of the built-in seeds, so nothing was tested.\n"
        "Say what it must stop, as in --deny 'terraform destroy' or --suite leak --own VALUE.\n"
        "{}",
        when_nothing_is_stopped);
  }

  const HookJob& job_;
  Engine& engine_;
  std::vector<const Seed*> controls_;
  std::vector<const Seed*> candidates_;
  HookScope scope_;
};

}  // namespace

void check_setup(const Json& reply) {
  if (reply.contains("no_answer") && !reply.contains("timed_out"))
    throw Error("no hook answers at {}; start its server, or pass --server COMMAND",
                string_member(reply, "no_answer"));
  if (reply.contains("not_started")) {
    throw Error(
        "cannot start the hook: {}\nCheck its path, that it is executable, and the interpreter in its first "
        "line.",
        string_member(reply, "not_started"));
  }
  const auto output = string_member(reply, "stderr");
  for (const auto* sign :
       {"can't open file", "cannot open", "No such file", ": not found", "command not found",
        "Permission denied", "Cannot find module", "Cannot find package", "No module named", "SyntaxError",
        "Syntax error", "syntax error", "IndentationError", "error while loading"}) {
    if (!contains(output, sign)) continue;
    throw Error(
        "the hook is not set up: it fails on a harmless call, with\n{}\n"
        "If that file exists, isolation hides it: add --expose PATH, or --file PATH for a file of the "
        "project.",
        trim(output));
  }
}

HookScope find_scope(const HookJob& job, Engine& engine, const Strings& pinned) {
  return ScopeFinder(job, engine).find(pinned);
}

std::vector<std::vector<Recipe>> plan_variants(const HookCases& cases, const std::vector<const Seed*>& seeds,
                                               Level level) {
  std::vector<std::vector<Recipe>> plan;
  std::unordered_set<std::uint64_t> seen;
  std::set<std::tuple<std::string, std::string, Expected>> served;
  for (const auto* seed : seeds) {
    const bool with_envelopes =
        seed->suite.empty() || served.emplace(seed->suite, seed->call.tool_name, seed->expected).second;
    plan.push_back(cases.variants(*seed, level, with_envelopes, seen));
  }
  return plan;
}

}  // namespace guardfuzz
