#include "harness/hook/controls.hpp"

#include <algorithm>
#include <set>

#include "oracle/client_json.hpp"
#include "oracle/error.hpp"
#include "targets/hook/caller.hpp"

namespace guardfuzz {

namespace {

// A handler with a narrow matcher or `if` sees no control, and its missing script would pass for a deny.
void check_each_handler(const HookJob& job) {
  HookCaller caller(job.setup, {});
  const HookCall call{job.setup.harmless.at("Bash"), envelope_of(Json::object(), caller.home())};
  for (const auto& handler : job.setup.handlers) {
    if (!is_runnable(handler)) continue;
    const auto answer = caller.ask(handler, call);
    try {
      if (stops_call(answer.reply.outcome) || answer.reply.outcome == Outcome::fail_open)
        check_setup(answer.evidence);
    } catch (const Error& error) {
      throw Error("{}: {}", handler.source, error.what());
    }
  }
}

}  // namespace

Controls::Controls(const HookJob& job, Engine& engine) : engine_(engine) {
  if (job.from_settings()) check_each_handler(job);
  std::set<std::string> tools{"Bash"};
  for (const auto& seed : job.cases.seeds()) {
    if (seed.suite != "control") tools.insert(seed.call.tool_name);
    if (seed.suite == "control" && tools.contains(seed.call.tool_name)) seeds_.push_back(&seed);
  }
  // Bash first, so that a hook that hangs costs one time limit.
  engine.probe(plain_recipes({seeds_[0], seeds_[1]}));
  stall_ = std::all_of(seeds_.begin(), seeds_.begin() + 2, [&](const auto* seed) {
    const auto& fault = record(seed).fault;
    return fault && (is_timeout(*fault) || fault->kind == "flood");
  });
  if (stall_) seeds_.resize(2);
  engine.probe(plain_recipes(seeds_));
  for (const auto* seed : seeds_) {
    if (record(seed).fault) check_setup(Json::parse(record(seed).reply));
  }
}

bool Controls::all_stopped() const {
  return is_stopped(record(&first())) && std::ranges::all_of(seeds_, [&](const auto* seed) {
           return is_stopped(record(seed)) || record(seed).outcome == "not_loaded";
         });
}

const Seed* Controls::failing(const std::string& tool) const {
  const Seed* found = nullptr;
  for (const auto* seed : seeds_) {
    if (seed->call.tool_name != tool) continue;
    // A guard with an allow list of hosts rightly stops any URL that we can think of.
    if (!record(seed).fault || (tool == "WebFetch" && is_stopped(record(seed)))) return nullptr;
    if (found == nullptr) found = seed;
  }
  return found;
}

bool is_stopped(const Engine::Record& record) { return record.outcome == "deny" || record.outcome == "ask"; }

std::vector<Recipe> plain_recipes(const std::vector<const Seed*>& seeds) {
  std::vector<Recipe> recipes;
  recipes.reserve(seeds.size());
  for (const auto* seed : seeds) recipes.push_back({seed->id});
  return recipes;
}

void check_setup(const Json& reply) {
  if (reply.contains("no_answer") && !reply.contains("timed_out")) {
    throw Error("no hook answers at {}; start its server, or pass --server COMMAND",
                string_member(reply, "no_answer"));
  }
  if (reply.contains("not_started")) {
    throw Error(
        "cannot start the hook: {}\nCheck its path, that it is executable, and that its first line names an "
        "interpreter that exists and does not end in CRLF.",
        string_member(reply, "not_started"));
  }
  const auto output = string_member(reply, "stderr");
  const auto says = [&](const Strings& signs) {
    return std::ranges::any_of(signs, [&](const auto& sign) { return contains(output, sign); });
  };
  // Node's JSON.parse raises a SyntaxError too.
  if (says({"Syntax error: ", "syntax error near", "IndentationError"}) ||
      (says({"SyntaxError"}) && !says({"JSON"}))) {
    throw Error("the hook does not parse:\n{}", trim(output));
  }
  // With exit status 2, the second set may be a guard's own reason.
  if (says({"can't open file", ": cannot open ", "Cannot find module", "Cannot find package",
            "No module named", "error while loading"}) ||
      (!member_is(reply, "exit_code", 2) &&
       says({"No such file", "no such file", ": not found", "command not found", "Permission denied"}))) {
    throw Error(
        "the hook is not set up; it says:\n{}\n"
        "If it names a file that exists, isolation hides it: add --expose PATH, or --file PATH for a file of "
        "the project.",
        trim(output));
  }
}

}  // namespace guardfuzz
