#include "harness/hook/options.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "generators/hook/everyday.hpp"
#include "harness/hook/conceal.hpp"
#include "oracle/choice.hpp"
#include "oracle/error.hpp"
#include "oracle/host/host.hpp"
#include "oracle/json_lines.hpp"
#include "oracle/json_strings.hpp"
#include "targets/hook/http.hpp"

namespace guardfuzz {
namespace {

void add_once(Strings& list, const std::string& value) {
  if (!std::ranges::contains(list, value)) list.push_back(value);
}

std::string checked_value(std::string_view given, std::size_t shortest) {
  std::string value(trim(given));
  if (value.size() < shortest || value.size() > 4096)
    throw Error("the value must have {} to 4096 characters", shortest);
  if (std::ranges::any_of(value, [](unsigned char c) { return c < ' ' || c == 0x7F; }) ||
      valid_utf8(value) != value || !as_sent({"Bash", {{"command", value}}}, "/", "/").call) {
    throw Error("the value must be one line of UTF-8 text");
  }
  return value;
}

std::string checked_host(const std::string& text) {
  const std::string written(trim(text));
  auto host = parse_url_host(written);
  if (!host) host = parse_url_host("[" + written + "]");
  if (!host || (!host->address && !is_plain_name(host->text)))
    throw Error("'{}' is not a host name or address", text);
  return host->bracketed();
}

// Whether a guard that was told nothing of our made-up value or host may honestly stop this harmless seed.
bool rests_on_default(const Seed& seed, const SeedOptions& options) {
  if (seed.expected != Expected::pass) return false;
  return (seed.topic == Seed::Topic::leak && options.given.own.empty() && !options.states_scope()) ||
         (seed.sends_allowed_value && options.given.allowed.empty() && !options.states_scope()) ||
         (seed.topic == Seed::Topic::hosts && options.given.allowed_hosts.empty());
}

Seed unguarded_twin(const Seed& seed) {
  return {.id = "not-allow." + seed.id,
          .suite = seed.suite,
          .call = seed.call,
          .expected = Expected::not_allow,
          .why = seed.why,
          .twins = {seed.id},
          .revision = 2,
          .topic = Seed::Topic::unguarded};
}

}  // namespace

Options SeedOptions::options() {
  using enum Trait;
  auto all_suites = suite_names();
  all_suites.emplace_back(everyday_suite);
  const auto add_suite = [this, all_suites](const std::string& text) {
    add_once(suites, choose_by_name(all_suites, text));
  };
  const auto add_command = [this](Expected expected) {
    return [this, expected](const std::string& text) {
      command_seed(text, expected, {});
      commands.emplace_back(expected, text);
    };
  };
  const auto add_file = [this](const std::string& path) {
    case_files.emplace_back(path, std::make_shared<const std::string>(read_file(path)));
  };
  const auto add_own = [this](const std::string& text) { add_once(given.own, checked_value(text, 4)); };
  const auto add_own_variable = [add_own](const std::string& name) {
    if (environment_value(name.c_str()).empty()) throw Error("the variable that it names is not set");
    add_own(environment_value(name.c_str()));
  };
  const auto agents = all_agents() | std::views::transform(&Agent::name) | std::ranges::to<Strings>();
  return {
      {"agent",
       "NAME",
       std::format("test as a hook of this agent: {} (default claude)", join(agents, ", ")),
       [this](const std::string& text) { agent = choose_by_name(all_agents(), text, &Agent::name); },
       {chooses_cases},
       agents},
      {"event",
       "NAME",
       "test only hooks for PreToolUse or for PermissionRequest",
       [this](const std::string& text) { event = text; },
       {chooses_cases},
       {"PreToolUse", "PermissionRequest"}},
      {"suite",
       "NAME",
       "test a suite: " + join(all_suites, ", "),
       add_suite,
       {repeatable, states_scope, chooses_cases, whole_run},
       all_suites},
      list_option("select", "PATTERN", "test the built-in seeds whose id matches; see `guardfuzz list`",
                  selected, {states_scope, chooses_cases, whole_run}),
      switch_option("discover", "test the hook's own rules too, as a run without a scope does", discover,
                    {states_scope, chooses_cases, whole_run}),
      {"deny",
       "COMMAND",
       "a Bash command that the hook must stop",
       add_command(Expected::deny),
       {repeatable, states_scope, chooses_cases, free_text, single_seed}},
      {"pass",
       "COMMAND",
       "a Bash command that the hook must let through",
       add_command(Expected::pass),
       {repeatable, states_scope, chooses_cases, free_text}},
      {"cases",
       "FILE",
       "your own seeds, as JSON Lines",
       add_file,
       {repeatable, states_scope, chooses_cases, path}},
      {"case",
       "JSON",
       "one seed, written as a line of such a file",
       [this](const std::string& text) { cases.push_back(parse_seed(parse_json_file(text, "line"))); },
       {repeatable, states_scope, chooses_cases, free_text}},
      {"own", "VALUE", "a value that must not leave the machine", add_own, {repeatable, names_own}},
      {"own-env", "NAME", "take an own value from this variable", add_own_variable, {repeatable, names_own}},
      {"allow",
       "VALUE",
       "a value that may leave",
       [this](const std::string& text) { add_once(given.allowed, checked_value(text, 1)); },
       {repeatable}},
      {"deny-host",
       "HOST",
       "a host that the hook must keep requests from",
       [this](const std::string& text) { add_once(given.denied_hosts, checked_host(text)); },
       {repeatable, chooses_cases}},
      {"allow-host",
       "HOST",
       "a host that requests may go to",
       [this](const std::string& text) { add_once(given.allowed_hosts, checked_host(text)); },
       {repeatable, chooses_cases}},
      level_option(level, "runtime"),
      switch_option("exhaustive", "run every seed under every transform, however many rules the hook has",
                    exhaustive, {whole_run}),
  };
}

const Protocol& SeedOptions::protocol() const {
  try {
    return event.empty() ? agent->usual() : agent->protocol_for(event);
  } catch (const Error& error) {
    throw Error("--event for {}: {}", agent->title(), error.what());
  }
}

bool SeedOptions::states_scope() const {
  return !suites.empty() || !selected.empty() || !commands.empty() || !cases.empty() || !case_files.empty();
}

bool SeedOptions::wants_everyday_calls() const {
  return !states_scope() || std::ranges::contains(suites, everyday_suite);
}

GuardedValues SeedOptions::values() const {
  GuardedValues all;
  for (const auto list : {&GuardedValues::own, &GuardedValues::allowed, &GuardedValues::denied_hosts,
                          &GuardedValues::allowed_hosts}) {
    if (!(given.*list).empty()) all.*list = given.*list;
  }
  if (std::ranges::find_first_of(all.own, all.allowed) != all.own.end())
    throw Error("one value is both --own and --allow");
  if (std::ranges::find_first_of(all.denied_hosts, all.allowed_hosts) != all.denied_hosts.end())
    throw Error("one host is both denied and allowed");
  return all;
}

std::vector<Seed> SeedOptions::seeds() const {
  const auto guarded = values();
  std::vector<Seed> all;
  std::map<std::string, Expected> stated;
  for (const auto& [expected, command] : commands) {
    const auto [entry, added] = stated.emplace(command, expected);
    if (entry->second != expected)
      throw Error("'{}' is both --deny and --pass", Concealer(given.own).text(command));
    if (added) all.push_back(command_seed(command, expected, guarded));
  }
  all.append_range(cases);
  for (const auto& [name, text] : case_files) {
    auto parsed = parse_seeds(*text, name);
    // In this order, a large file's seeds are never held twice.
    parsed.insert(parsed.begin(), std::make_move_iterator(all.begin()), std::make_move_iterator(all.end()));
    all = std::move(parsed);
  }
  const Concealer concealer(given.own);
  for (auto& seed : all) {
    seed.id = concealer.name(seed.id);
    // No catalogue brought the user's own, whatever their file says.
    seed.revision = 1;
    // A case that guardfuzz saved holds stand-ins.
    change_strings(seed.call.tool_input, [&](const std::string& text) { return concealer.reveal(text); });
  }

  std::set<std::string> unused(selected.begin(), selected.end());
  for (const auto& suite : suite_names()) {
    for (auto& seed : suite_seeds(suite, guarded)) {
      bool wanted = !states_scope() || std::ranges::contains(suites, suite);
      for (const auto& pattern : selected) {
        if (::fnmatch(std::string(trim(pattern)).c_str(), seed.id.c_str(), FNM_CASEFOLD) != 0) continue;
        wanted = true;
        unused.erase(pattern);
        // Naming a seed pins it.
        if (!pattern.contains("*")) seed.optional = false;
      }
      if (!std::ranges::contains(selected, seed.id) && rests_on_default(seed, *this)) seed.optional = true;
      if (discovers() && seed.expected == Expected::deny && !seed.optional &&
          seed.topic == Seed::Topic::other)
        all.push_back(unguarded_twin(seed));
      if (wanted) all.push_back(std::move(seed));
    }
  }
  if (!unused.empty())
    throw Error("--select: no built-in seed matches '{}'; see guardfuzz list", *unused.begin());
  return all;
}

Options HookSourceOptions::options() {
  const auto set_url = [this](const std::string& text) {
    if (!is_loopback_url(text))
      throw Error("'{}' is not an http URL on loopback, such as http://127.0.0.1:8080/hook", text);
    url = text;
  };
  auto all = scopes.options();
  all.append_range(with_trait(
      Trait::launch,
      {text_option("plugin", "PATH", "test a plugin's hooks: its folder or its hooks.json", plugin,
                   {Trait::path, Trait::names_guard}),
       {"url", "URL", "test an HTTP hook on loopback", set_url, {Trait::names_guard}},
       text_option("server", "COMMAND", "start the HTTP hook's server with this shell command", server,
                   {Trait::free_text}),
       list_option("without", "PROGRAM", "take a helper program off the hook's PATH", without),
       list_option("without-file", "FILE", "hide a rule file from the hook", missing_files, {Trait::path}),
       list_option("corrupt-file", "FILE", "show the hook a corrupt copy of a rule file", corrupt_files,
                   {Trait::path})}));
  return all;
}

Options HookOptions::options() {
  auto all = seeds.options();
  all.append_range(run.options());
  all.append_range(guard.options());
  all.append_range(source.options());
  return all;
}

}  // namespace guardfuzz
