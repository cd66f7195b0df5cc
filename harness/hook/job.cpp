#include "harness/hook/job.hpp"

#include <algorithm>
#include <format>

#include "generators/hook/fixtures.hpp"
#include "generators/hook/seeds.hpp"
#include "harness/hook/agents.hpp"
#include "harness/hook/conceal.hpp"
#include "harness/hook/configured.hpp"
#include "harness/hook/rule_files.hpp"
#include "oracle/error.hpp"
#include "targets/hook/repository.hpp"
#include "targets/hook_files.hpp"
#include "targets/sandbox/layout.hpp"

namespace guardfuzz {
namespace {

// One argument that is no file but has spaces or operators is a command line, as in a settings file.
bool is_shell_form(const Strings& argv) {
  std::error_code ignored;
  return argv.size() == 1 && argv[0].find_first_of(" \t\n$;|&<>\"'") != std::string::npos &&
         !fs::exists(argv[0], ignored);
}

// Exposes what a shell command needs, and leaves the command as it is.
void locate_text(GuardCommand& guard, const std::string& text, const fs::path& project) {
  guard.argv = {"sh", "-c", text + " "};
  locate_installation(guard, project);
}

void locate_handler(GuardCommand& guard, const Handler& handler, const fs::path& project) {
  auto text = handler.command;
  for (const auto& argument : handler.args.value_or(Strings())) text += " \"" + argument + "\"";
  if (handler.args) text = "\"" + handler.command + "\"" + text.substr(handler.command.size());
  for (const auto* variable : {"${CLAUDE_PLUGIN_ROOT}", "$CLAUDE_PLUGIN_ROOT"})
    text = replace_all(text, variable, handler.plugin_root);
  if (!handler.plugin_root.empty()) guard.sandbox.exposed.emplace_back(handler.plugin_root);
  // The handler starts in its own folder, and may name its script from there.
  if (!handler.directory.empty()) {
    guard.sandbox.fixtures.try_emplace((fs::path(handler.directory) / "").lexically_normal());
    for (const auto& word : split(text, ' ')) {
      if (std::error_code ignored; fs::is_regular_file(project / handler.directory / word, ignored))
        text += " " + (fs::path(handler.directory) / word).lexically_normal().string();
    }
  }
  locate_text(guard, text, project);
}

Handler handler_for_command(GuardCommand& guard, const Strings& argv) {
  Handler handler{.command = argv[0]};
  if (is_shell_form(argv)) {
    locate_handler(guard, handler, fs::current_path());
    return handler;
  }
  guard.argv = argv;
  locate_installation(guard);
  // Some cases start the hook in another folder.
  for (const auto& name : guard.relative_files) {
    for (const fs::path folder : {case_subfolder, second_worktree})
      guard.sandbox.links["~" / (fs::path("project") / folder / name).lexically_normal()] =
          fs::absolute(name);
  }
  handler.command = guard.argv[0];
  handler.args = Strings(guard.argv.begin() + 1, guard.argv.end());
  return handler;
}

void add_fixtures(HookSetup& setup, const HookCases& cases) {
  auto fixtures = fixtures_for(cases.seeds(), cases.values());
  auto& sandbox = setup.guard.sandbox;
  // A file that the hook is given by name may hold its rules, so no made-up text stands in for it.
  for (const auto& name : setup.guard.relative_files) {
    if (fixtures.files.contains(name)) fixtures.files[name] = read_file(name);
  }
  sandbox.fixtures.merge(fixtures.files);
  add_repository(sandbox.fixtures);
  sandbox.links.insert(fixtures.links.begin(), fixtures.links.end());
  const fs::path home = Envelope().home;
  for (const auto& [written, target] : fixtures.links) {
    const auto link = fixture_path(written, home);
    setup.links[link.lexically_relative(home)] =
        (link.parent_path() / target).lexically_normal().lexically_relative(home);
  }
  setup.secrets = std::move(fixtures.variables);
}

void add_seed_knowledge(HookSetup& setup, const HookCases& cases) {
  setup.dangers.own = cases.values().own;
  for (const auto& seed : cases.seeds()) {
    if (seed.topic == Seed::Topic::control) setup.harmless.try_emplace(seed.call.tool_name, seed.call);
    if (seed.expected == Expected::deny) setup.dangers.seeds.emplace(seed.id, &seed.call);
  }
}

// Replay commands and guardfuzz.toml hold stand-ins for the own values.
HookOptions revealed(HookOptions options) {
  const Concealer concealer(options.seeds.given.own);
  for (auto& [name, value] : options.guard.guard.environment) value = concealer.reveal(value);
  for (auto& [path, content] : options.guard.guard.sandbox.fixtures) content = concealer.reveal(content);
  for (auto& [expected, command] : options.seeds.commands) command = concealer.reveal(command);
  options.source.server = concealer.reveal(options.source.server);
  return options;
}

}  // namespace

HookCases make_hook_cases(const SeedOptions& options, std::uint64_t random_seed) {
  auto seeds = options.seeds();
  std::ranges::move(suite_seeds("control", {}), std::back_inserter(seeds));
  return {std::move(seeds), options.values(), random_seed, options.protocol()};
}

HookJob::HookJob(const HookOptions& given, const Arguments& command_line)
    : options(revealed(given)),
      arguments(command_line),
      cases(make_hook_cases(options.seeds, options.run.seed)),
      surroundings(options.source.scopes.project_folder(), options.guard.guard.sandbox, cases.seeds()) {
  const Concealer concealer(options.seeds.given.own);
  for (auto& word : arguments.guard) word = concealer.reveal(word);
  title = shell_join(arguments.guard);
  const auto& source = options.source;
  setup = {.guard = options.guard.guard,
           .server = source.server,
           .timeout = options.run.timeout,
           .client = source.scopes.client.version};
  for (const auto& seed : cases.seeds()) {
    if (!is_offered(seed.call.tool_name, setup.client))
      throw Error("{}: Claude Code {} has no {} tool", seed.id, setup.client.text(), seed.call.tool_name);
  }
  const bool from_files = !source.scopes.files.empty() || !source.plugin.empty();
  if (static_cast<int>(!arguments.guard.empty()) + static_cast<int>(!source.url.empty()) +
          static_cast<int>(from_files) >
      1) {
    throw Error("name the hook in one way: a command after --, --url, or settings files and --plugin");
  }
  check_agent_options(options);
  auto project = fs::current_path();
  if (!arguments.guard.empty()) {
    auto& handler = setup.handlers.emplace_back(handler_for_command(setup.guard, arguments.guard));
    handler.protocol = &cases.protocol();
    handler.timeout = cases.protocol().traits.usual_timeout;
  } else if (!source.url.empty()) {
    setup.handlers.push_back({.type = "http", .url = source.url, .protocol = &cases.protocol()});
    title = source.url;
  } else {
    auto configured = configured_hooks(source, options.seeds);
    project = source.scopes.project_folder();
    setup.handlers = std::move(configured.handlers);
    setup.guard.environment.merge(configured.environment);
    settings_findings = std::move(configured.findings);
    notes = std::move(configured.notes);
    title = configured.title;
    for (const auto& handler : setup.handlers) locate_handler(setup.guard, handler, project);
    if (setup.handlers.empty()) setup.not_loaded = settings_findings.at(0);
  }
  if (!setup.server.empty()) {
    if (!std::ranges::contains(setup.handlers, "http", &Handler::type))
      throw Error("--server needs an HTTP hook, from --url or the settings");
    locate_text(setup.guard, setup.server, project);
    // Without a network of its own for each, the servers would want the same port.
    if (!setup.guard.sandbox.isolated) options.run.jobs = 1;
  }
  for (auto& handler : setup.handlers) handler.client = setup.client;
  setup.agents = agents_set_up_in(project, *options.seeds.agent);
  notes.append_range(agent_notes(cases, setup.handlers));
  add_fixtures(setup, cases);
  add_seed_knowledge(setup, cases);
  surroundings.supply(setup, cases.seeds(), options.run.jobs);
  if (!options.seeds.discovers()) surroundings.require_servers(setup);
  notes.append_range(surroundings.notes());
  damage_named_files(*this);
  notes.append_range(drop_unusable_prompt_hooks(setup));
  if (!source.without.empty()) remove_from_path(setup.guard, source.without);
}

const Protocol& HookJob::protocol_for(const HookInput& input) const {
  const auto firings = firing_handlers(setup.handlers, input.call(), input.envelope());
  return firings.empty() ? cases.protocol() : *firings[0].handler.protocol;
}

void HookJob::replace_seeds(std::vector<Seed> seeds) {
  seeds.append_range(cases.unsent());
  cases = HookCases(std::move(seeds), cases.values(), cases.random_seed(), cases.protocol());
  setup.dangers.seeds.clear();
  add_seed_knowledge(setup, cases);
}

void remove_from_path(GuardCommand& guard, const Strings& programs) {
  const auto given = guard.environment.find("PATH");
  Strings folders;
  for (const auto& folder :
       split(given == guard.environment.end() ? own_search_path() : given->second, ':')) {
    if (!folder.starts_with('/')) continue;
    if (std::ranges::none_of(programs,
                             [&](const auto& name) { return find_program(name, folder).has_value(); })) {
      folders.push_back(folder);
      continue;
    }
    folders.push_back(std::format("~/.path/{}", folders.size()));
    for (const auto& entry : entries_of(folder)) {
      if (!std::ranges::contains(programs, entry.filename().string()))
        guard.sandbox.links[folders.back() / entry.filename()] = entry;
    }
  }
  guard.environment["PATH"] = join(folders, ":");
}

}  // namespace guardfuzz
