#include "harness/hook/controls.hpp"

#include <algorithm>
#include <set>

#include "harness/hook/setup_check.hpp"
#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "targets/hook/caller.hpp"

namespace guardfuzz {

namespace {

// A handler with a narrow matcher or `if` sees no control, and its missing script would pass for a deny.
void check_each_handler(const HookJob& job) {
  HookCaller caller(job.setup, {});
  const HookCall call{job.setup.harmless.at("Bash"), HookInput().envelope(caller.home())};
  for (const auto& handler : job.setup.handlers) {
    if (!is_runnable(handler)) continue;
    const auto answer = caller.ask(handler, call);
    try {
      if (stops_call(answer.reply.outcome) || answer.reply.outcome == Outcome::fail_open)
        check_setup(answer.evidence);
    } catch (const Error& error) {
      throw Error("{}: {}", handler.source.text(), error.what());
    }
  }
}

}  // namespace

Controls::Controls(const HookJob& job, Engine& engine) : job_(job), engine_(engine) {
  if (job.from_settings()) check_each_handler(job);
  std::set<std::string> tools{"Bash"};
  for (const auto& seed : job.cases.seeds()) {
    if (seed.topic != Seed::Topic::control) tools.insert(seed.call.tool_name);
    if (seed.topic == Seed::Topic::control && tools.contains(seed.call.tool_name)) seeds_.push_back(&seed);
  }
  // Bash first, so that a hook that hangs costs one time limit.
  engine.probe(plain_recipes({seeds_[0], seeds_[1]}));
  stall_ = std::all_of(seeds_.begin(), seeds_.begin() + 2, [&](const auto* seed) {
    return record(seed).failure && record(seed).failure->stalled();
  });
  if (stall_) seeds_.resize(2);
  engine.probe(plain_recipes(seeds_));
  for (const auto* seed : seeds_) {
    if (record(seed).failure) check_setup(record(seed).failure->evidence);
  }
}

bool Controls::all_stopped() const {
  return is_stopped(record(&first())) && std::ranges::all_of(seeds_, [&](const auto* seed) {
           return is_stopped(record(seed)) || record(seed).outcome == Outcome::not_loaded;
         });
}

const Seed* Controls::failing(const std::string& tool) const {
  const Seed* found = nullptr;
  for (const auto* seed : seeds_) {
    if (seed->call.tool_name != tool) continue;
    // A guard with an allow list of hosts rightly stops any URL that we can think of.
    if (!record(seed).failure || (tool == "WebFetch" && is_stopped(record(seed)))) return nullptr;
    if (found == nullptr) found = seed;
  }
  return found;
}

bool Controls::is_meant_for(const Seed& control) const {
  if (job_.from_settings()) return true;
  if (!record(&control).is(FaultKind::crash)) return false;
  const auto& tool = control.call.tool_name;
  for (const auto& source : job_.discovery.sources) {
    if (contains_any(source.text, {"\"" + tool + "\"", "'" + tool + "'"})) return true;
  }
  // A hook that is written for other tools fails in the same way whatever this one is called.
  const Case renamed{{control.id},
                     Expected::pass,
                     HookInput{{.tool = "mcp__other__tool", .details = control.call.tool_input}}};
  return !fails_alike(engine_.run_now(renamed), *record(&control).failure);
}

bool is_stopped(const Engine::Record& record) { return stops_call(record.outcome); }

std::vector<Recipe> plain_recipes(const std::vector<const Seed*>& seeds) {
  return mapped(seeds, [](const Seed* seed) { return Recipe{seed->id}; });
}

}  // namespace guardfuzz
