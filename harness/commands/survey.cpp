#include "harness/commands/survey.hpp"

#include <unistd.h>

#include <algorithm>
#include <format>

#include "harness/cli/configuration.hpp"
#include "oracle/settings/settings.hpp"
#include "targets/hook_files.hpp"
#include "targets/sandbox/file_kinds.hpp"
#include "targets/settings_files.hpp"

namespace guardfuzz {
namespace {

class ProjectSurvey {
 public:
  std::string text() {
    add_configuration();
    add_claude_code();
    for (const auto* agent : agents_set_up_in(".", claude_code())) {
      if (agent != &claude_code()) add_other_agent(*agent);
    }
    if (commands_.empty()) add_loose_scripts();
    if (commands_.empty()) return "";
    return std::format(
        "guardfuzz sees these guards here:\n\n{}\nTest them with: {}\n`guardfuzz --help` lists all "
        "commands.\n",
        rows_, format_each(commands_, "guardfuzz {}", "; "));
  }

 private:
  void add(const fs::path& file, std::string_view guard) {
    rows_ += std::format("  {}: {}\n", printable(fs::proximate(file).string()), printable(guard));
  }

  void suggest(const std::string& command) {
    if (!std::ranges::contains(commands_, command)) commands_.push_back(command);
  }

  void add_hook(const Handler& handler) {
    const auto& start = handler.command.empty() ? handler.url : handler.command;
    add(handler.source.file,
        std::format("a {} hook of {}, {}", handler.protocol->traits.event, handler.protocol->traits.client,
                    start.empty() ? handler.type : abbreviate(start, 80)));
  }

  static std::vector<SettingsSource> of_project(std::vector<SettingsSource> sources) {
    std::erase_if(sources, [](const SettingsSource& source) { return !is_repository(source.scope); });
    return sources;
  }

  void add_configuration() {
    const auto file = ConfigurationChoice().read();
    if (!file) return;
    for (const auto& [command, options] : file->tables) {
      const auto guard = std::ranges::find(options, guard_key, &ConfiguredOption::name);
      if (guard == options.end() || command == "fuzz") continue;
      add(file->path, std::format("a {}, {}", command, abbreviate(shell_join(guard->values), 80)));
      suggest(command);
    }
  }

  void add_claude_code() {
    const Settings settings(of_project(find_settings_sources(SettingsPlaces::usual())));
    const auto hooks = load_hooks(settings);
    for (const auto& handler : hooks.handlers) add_hook(handler);
    for (const auto& dropped : hooks.dropped) add_hook(dropped.handler);
    const bool plugin = is_plain_file("hooks/hooks.json");
    if (plugin) add("hooks/hooks.json", "the hooks of a plugin");
    if (plugin || !hooks.handlers.empty() || !hooks.dropped.empty()) suggest("hook");

    for (const auto& file : settings.files()) {
      const auto written = as_written(file);
      const auto rules = written.items("/permissions/deny").size() + written.items("/permissions/ask").size();
      if (rules > 0) add(file.file->path, counted(rules, "permission rule") + " to deny or ask");
      if (written.find("/sandbox")) add(file.file->path, "a sandbox");
      const bool loaded = file.file->why_not_loaded().empty();
      if (!loaded) add(file.file->path, "settings that Claude Code does not load");
      if (rules > 0) suggest("audit");
      if (!loaded || (rules == 0 && written.find("/sandbox"))) suggest("lint");
    }
  }

  void add_other_agent(const Agent& agent) {
    const auto hooks = agent.load(of_project(find_hook_files(agent, ".")));
    for (const auto& handler : hooks.handlers) add_hook(handler);
    for (const auto& problem : hooks.problems)
      add(problem.place.file, std::format("a hook that {} does not run as it is written", agent.title()));
    if (!hooks.handlers.empty() || !hooks.problems.empty())
      suggest(std::format("hook --agent {}", agent.name));
  }

  void add_loose_scripts() {
    for (const auto& script : entries_of(".claude/hooks")) {
      if (!is_code(script) || !script_text(script).contains("tool_input")) continue;
      add(script, "a hook that no settings file here names");
      Strings argv{script};
      if (::access(script.c_str(), X_OK) != 0) {
        argv.insert(argv.begin(), has_extension(script, {".py"})            ? "python3"
                                  : has_extension(script, {".sh", ".bash"}) ? "bash"
                                                                            : "node");
      }
      if (commands_.empty()) suggest("hook -- " + printable(shell_join(argv)));
    }
  }

  std::string rows_;
  Strings commands_;
};

}  // namespace

std::string survey_project() { return ProjectSurvey().text(); }

}  // namespace guardfuzz
