#include "harness/cli/scope_options.hpp"

#include <format>

#include "oracle/choice.hpp"
#include "targets/hook_files.hpp"
#include "targets/process/process.hpp"
#include "targets/settings_files.hpp"

namespace guardfuzz {

Options ScopeOptions::options() {
  Options table;
  for (const auto scope : every_scope) {
    const std::string name(name_of(scope));
    table.push_back(
        {name,
         "FILE",
         std::format("read FILE as {}, and not the usual places",
                     scope == Scope::flag ? "the file of `claude --settings`" : name + " settings"),
         [this, scope](const std::string& path) { files.emplace_back(scope, path); },
         {Trait::path, Trait::names_guard}});
    if (scope == Scope::managed) table.back().traits.insert(Trait::repeatable);
  }
  table.push_back({"claude-version", "VERSION",
                   std::format("behave as this release of Claude Code (default {})", measured_version.text()),
                   [this](const std::string& text) { client.version = ClientVersion::parse(text); }});
  static const Strings platforms{"linux", "wsl", "macos"};
  const auto set_platform = [this](const std::string& text) {
    client.platform = choose_by_name(platforms, text) == "macos" ? Platform::macos : Platform::linux_or_wsl;
  };
  table.push_back(
      {"platform", "NAME", "behave as on linux (the default), wsl or macos", set_platform, {}, platforms});
  return with_trait(Trait::launch, table);
}

Settings ScopeOptions::load() const {
  if (files.empty()) return Settings(find_settings_sources(SettingsPlaces::usual()), client);
  return Settings(mapped(files, [](const auto& file) { return std::apply(read_settings_source, file); }),
                  client);
}

fs::path ScopeOptions::project_folder() const {
  for (const auto& [scope, path] : files) {
    if (const auto folder = project_of_hook_file(path); folder && is_repository(scope)) return *folder;
  }
  return fs::current_path();
}

SettingsFolders ScopeOptions::folders() const {
  const auto absolute = [](const fs::path& folder) {
    return fs::absolute(folder / ".").lexically_normal().parent_path();
  };
  SettingsFolders folders{absolute(environment_value("HOME")), project_folder(),
                          absolute(SettingsPlaces::usual().user_folder)};
  for (const auto& [scope, path] : files) {
    if (scope == Scope::flag) folders.flag_settings = absolute(path.parent_path());
  }
  return folders;
}

}  // namespace guardfuzz
