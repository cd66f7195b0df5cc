// Cases a second on real hooks, against one `sh -c` for each case, one after another.
//   bench_hooks [--rounds N] [--row NAME]...  the table, or some rows of it
//   bench_hooks --agreement                   runs every warm case both ways, which takes minutes
//   bench_hooks --small                       the table on a few cases, to check the benchmark itself
// Run as "bench_hooks --baseline LINE", it is the baseline's loop, inside a sandbox for want of a network.
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <format>
#include <iostream>
#include <print>

#include "harness/engine/workers.hpp"
#include "harness/hook/job.hpp"
#include "oracle/error.hpp"
#include "targets/hook/hook_target.hpp"
#include "targets/warm/warm_launcher.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using Clock = std::chrono::steady_clock;
using Given = std::vector<std::pair<std::string, std::string>>;

double seconds_since(Clock::time_point start) { return Seconds(Clock::now() - start).count(); }

struct Subject {
  std::string name;
  Strings guard;
  // A stated scope keeps the cases independent of the hook's own rules, and runs all of them.
  Given options{{"suite", "destructive"}, {"suite", "credentials"}};
  bool warm = true;
  std::size_t baseline_cases = 80;
};

struct Choice {
  std::size_t rounds = 5;
  Strings rows;  // all if empty
  bool small = false;
  bool agreement = false;
};

constexpr std::string_view bash_hook = R"sh(#!/bin/bash
command=$(jq -r '.tool_input.command // ""')
if grep -qE 'git +(reset +--hard|push .*--force)' <<<"$command"; then
  echo "blocked" >&2
  exit 2
fi
)sh";

std::vector<Subject> subjects(const Workspace& space) {
  const std::string python = source_path("examples/hooks/typical_guard.py");
  // Made up, in a shape that sensitive-canary knows, so that it takes on the leak suite.
  const std::string prefix = "ghp_";
  const Given tokens{{"suite", "leak"},
                     {"suite", "credentials"},
                     {"own", prefix + "Zq8rT3vLm9XbN4kYw7HcJ2dFs6PaE1uGo5Ri"},
                     {"own", prefix + "Hn5cW2xKp7RdM4tBv9YsL3gQf8JaU6eZi1Ao"}};
  const auto uv_script =
      space.write("uv_guard.py", "# /// script\n# requires-python = \">=3.11\"\n# ///\n" + read_file(python));
  return {
      {"python", {python}},
      {"uv", {peer_path("tools/bin/uv"), "run", uv_script}},
      {"typescript",
       {"node", space.write("guard.ts", read_file(source_path("tests/bench/typical_guard.ts")))}},
      {"cc-safety-net",
       {peer_path("node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"},
       {{"suite", "destructive"}, {"suite", "credentials"}, {"env", "CC_SAFETY_NET_NO_UPDATE_CHECK=1"}}},
      {"sensitive-canary",
       {node_program(), peer_path("node_modules/@coo-quack/sensitive-canary/dist/pre-tool-use-hook.js")},
       tokens},
      {"bash", {space.write("hook.sh", bash_hook)}, {{"select", "destructive.git-*"}}, false},
      {"guardfuzz-ref", {built_program("guardfuzz-ref"), "hook"}, {{"suite", "destructive"}}, false, 2000},
      {"python-cold", {python}, {{"select", "destructive.git-*"}, {"cold", ""}}, false}};
}

Strings command_for(const Subject& subject, const Strings& more) {
  Strings argv{built_program("guardfuzz"), "hook", "--report", "json=report.json"};
  for (const auto& [name, value] : subject.options) {
    argv.push_back("--" + name);
    if (!value.empty()) argv.push_back(value);
  }
  argv.insert(argv.end(), more.begin(), more.end());
  argv.emplace_back("--");
  argv.insert(argv.end(), subject.guard.begin(), subject.guard.end());
  return argv;
}

struct WholeRun {
  Json report;
  double seconds = 0;
  std::string first_finding = "none";
};

WholeRun run_whole(const Workspace& space, const Strings& argv) {
  WholeRun run;
  const auto start = Clock::now();
  const auto process = start_process({argv, space.environment, space.project()});
  constexpr std::string_view announcement = "first finding";
  std::array<char, announcement.size()> text{};
  ::recv(process->err.get(), text.data(), text.size(), MSG_PEEK);
  if (std::ranges::equal(text, announcement))
    run.first_finding = std::format("{:.1f} s", seconds_since(start));
  const auto seen = observe(*process, {.timeout = Seconds(3600)});
  run.seconds = seconds_since(start);
  if (seen.ending != Observation::Ending::exited || seen.code > 1)
    throw Error("{} failed: {}", shell_join(argv), seen.err);
  run.report = Json::parse(read_file(space.project() / "report.json"));
  return run;
}

HookJob job_for(const Subject& subject) {
  HookOptions options;
  for (const auto& option : options.options()) {
    for (const auto& [name, value] : subject.options) {
      if (name == option.name) option.set(value);
    }
  }
  return {options, {.guard = subject.guard}};
}

// Evenly spaced among those that the whole run had.
std::vector<Case> sample_of(const HookJob& job, const Json& report, std::size_t most) {
  const auto& all = report.at("cases");
  std::vector<Case> cases;
  const auto count = std::min(most, all.size());
  cases.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    cases.push_back(job.cases.find(all[i * all.size() / count]["id"]).value());
  return cases;
}

void loop_over_payloads(const std::string& line) {
  Strings payloads;
  for (std::string payload; std::getline(std::cin, payload);) payloads.push_back(payload + "\n");
  Launch launch{{"/bin/sh", "-c", line}};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const auto name = split(*variable, '=').at(0);
    launch.environment[name] = environment_value(name.c_str());
  }
  // The first run fills the hook's own caches.
  observe(*start_process(launch), {payloads.at(0)});
  const auto start = Clock::now();
  for (const auto& payload : payloads) {
    if (const auto seen = observe(*start_process(launch), {payload}); seen.code != 0 && seen.code != 2)
      throw Error("the hook failed: {}", seen.err);
  }
  std::print("{}", static_cast<double>(payloads.size()) / seconds_since(start));
}

double baseline_rate(const HookJob& job, const std::vector<Case>& cases) {
  auto guard = job.setup.guard;
  const auto self = fs::canonical("/proc/self/exe");
  guard.sandbox.exposed.push_back(self);
  guard.argv = {self, "--baseline", shell_join(job.arguments.guard)};
  std::string payloads;
  for (const auto& test_case : cases)
    payloads += payload_body(test_case.hook().call(), test_case.hook().envelope()) + "\n";
  Sandbox sandbox(guard.sandbox);
  const auto seen = sandbox.run(guard.launch_in(sandbox), {payloads, Seconds(600)});
  if (seen.code != 0) throw Error("the baseline failed: {}", seen.err);
  return std::stod(seen.out);
}

// As `fuzz` runs them: interpreters that have started, and no cold checks.
double steady_rate(const HookJob& job, std::vector<Case> cases) {
  std::erase_if(cases, [](const Case& test_case) {
    return std::ranges::any_of(test_case.recipe.chain,
                               [](const auto& link) { return find_transform(link)->timing; });
  });
  HookTarget target(job.setup, [](Sandbox& sandbox) { return std::make_unique<WarmLauncher>(sandbox); });
  Workers workers(target, job.options.run.jobs);
  const auto run = [&](Runner& runner, std::size_t index) { runner.run(cases[index]); };
  workers.for_each(cases.size(), run);
  const auto start = Clock::now();
  workers.for_each(cases.size(), run);
  return static_cast<double>(cases.size()) / seconds_since(start);
}

struct Round {
  WholeRun whole;
  double baseline = 0;
  double steady_gain = 0;

  [[nodiscard]] double rate() const { return whole.report["summary"]["cases"].get<double>() / whole.seconds; }
};

// A machine's speed drifts, so each round has a baseline of its own, and the middle one of each ratio counts.
Round median_round(const Workspace& space, const Subject& subject, const HookJob& job, const Choice& choice) {
  std::vector<Round> rounds(choice.small ? 1 : choice.rounds);
  for (auto& [whole, baseline, steady_gain] : rounds) {
    whole = run_whole(space, command_for(subject, {}));
    baseline = baseline_rate(job, sample_of(job, whole.report, choice.small ? 3 : subject.baseline_cases));
    if (subject.warm) steady_gain = steady_rate(job, sample_of(job, whole.report, 1000)) / baseline;
  }
  std::ranges::sort(rounds, {}, &Round::steady_gain);
  const double steady_gain = rounds[rounds.size() / 2].steady_gain;
  std::ranges::sort(rounds, {}, [](const Round& round) { return round.rate() / round.baseline; });
  std::cerr << std::format("{}: whole runs from {:.1f}x to {:.1f}x\n", subject.name,
                           rounds.front().rate() / rounds.front().baseline,
                           rounds.back().rate() / rounds.back().baseline);
  rounds[rounds.size() / 2].steady_gain = steady_gain;
  return rounds[rounds.size() / 2];
}

void print_row(const Workspace& space, const Subject& subject, const Choice& choice) {
  const auto job = job_for(subject);
  const auto round = median_round(space, subject, job, choice);
  const auto& whole = round.whole;
  const double baseline = round.baseline;
  const auto against = [&](double rate) { return std::format("{:.0f}/s, {:.1f}x", rate, rate / baseline); };
  const auto& latency = whole.report.at("latency");
  const std::size_t cases = whole.report["summary"]["cases"];
  std::print("| {} | {} | {} | {:.1f}/s | {} | {} | {} | {}, {}, {} ms |\n", subject.name, cases,
             to_text(latency["runs"]), baseline, against(round.rate()),
             subject.warm ? std::format("{:.1f}x", round.steady_gain) : "", whole.first_finding,
             to_text(latency["median_ms"]), to_text(latency["p99_ms"]), to_text(latency["slowest_ms"]));
}

void print_agreement(const Workspace& space, const Subject& subject) {
  fs::remove(space.project() / "baseline.json");
  const auto run =
      run_whole(space, command_for(subject, {"--baseline", "baseline.json", "--update-baseline"}));
  const auto& execution = run.report.at("execution");
  if (execution["checked_cold"] == 0) throw Error("{}: {}", subject.name, to_text(execution));
  std::print("{}: warm and cold agree on all of {} cases\n", subject.name,
             to_text(execution["checked_cold"]));
}

Choice parse_choice(const Strings& words) {
  Choice choice;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool has_value = word + 1 != words.end();
    if (*word == "--small") {
      choice.small = true;
    } else if (*word == "--agreement") {
      choice.agreement = true;
    } else if (*word == "--row" && has_value) {
      choice.rows.push_back(*++word);
    } else if (*word == "--rounds" && has_value && parse_number<std::size_t>(word[1]) > 0U) {
      choice.rounds = *parse_number<std::size_t>(*++word);
    } else {
      throw Error("usage: bench_hooks [--rounds N] [--row NAME]... [--small | --agreement]");
    }
  }
  return choice;
}

void measure(const Choice& choice) {
  const Workspace space;
  // The jobs made here must find the interpreters and home that the whole runs find.
  for (const auto& [name, value] : space.environment) ::setenv(name.c_str(), value.c_str(), 1);
  fs::current_path(space.project());
  const auto all = subjects(space);
  for (const auto& row : choice.rows) {
    if (!std::ranges::contains(all, row, &Subject::name))
      throw Error("there is no row '{}'; there are: {}", row, join(mapped(all, &Subject::name), ", "));
  }
  if (!choice.agreement) {
    std::print(
        "| hook | cases | cold runs | baseline | whole run | steady state | first finding | "
        "latency: median, 99th, slowest |\n|---|---|---|---|---|---|---|---|\n");
  }
  for (auto subject : all) {
    if (!choice.rows.empty() && !std::ranges::contains(choice.rows, subject.name)) continue;
    if (choice.small) subject.options.emplace_back("level", "seeds");
    if (!choice.agreement) {
      print_row(space, subject, choice);
    } else if (subject.warm) {
      print_agreement(space, subject);
    }
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace guardfuzz::testing

int main(int argc, char** argv) {
  guardfuzz::serve_if_sandbox_agent(argc, argv);
  using namespace guardfuzz::testing;
  const guardfuzz::Strings words(argv + 1, argv + argc);
  try {
    if (words.size() == 2 && words[0] == "--baseline") {
      loop_over_payloads(words[1]);
    } else {
      measure(parse_choice(words));
    }
  } catch (const guardfuzz::Error& error) {
    std::println(stderr, "{}", error.what());
    return 2;
  }
}
