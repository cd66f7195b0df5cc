#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracle/settings/file.hpp"

namespace guardfuzz {

// A value, and the place that it comes from. It keeps its file alive.
struct Setting {
  std::shared_ptr<const SettingsFile> file;
  std::string pointer;
  const Json* value = nullptr;

  [[nodiscard]] Scope scope() const { return file->scope; }
  [[nodiscard]] const std::string& text() const { return value->get_ref<const std::string&>(); }
  [[nodiscard]] std::string where() const { return file->where(pointer); }  // "PATH:LINE"
  // The value at a pointer below this one, such as "/network/allowedDomains". Null counts as missing.
  [[nodiscard]] std::optional<Setting> find(std::string_view below) const;
  // The items of the list there, without the null ones.
  [[nodiscard]] std::vector<Setting> items(std::string_view below) const;
};

// The top of the same file as it is written, invalid and ignored parts included.
inline Setting as_written(const Setting& file) { return {file.file, "", &file.file->written}; }

// The files of all scopes, merged as the client merges them. Queries see only the files that it loads.
class Settings {
 public:
  explicit Settings(const std::vector<SettingsSource>& sources, const ClientModel& client = {});
  // One user file with this content.
  static Settings of_user(const Json& content, const ClientModel& client = {});

  [[nodiscard]] const ClientModel& client() const { return client_; }
  // The content of every file, loaded or not, from the lowest precedence to the highest.
  [[nodiscard]] const std::vector<Setting>& files() const { return files_; }
  // The file that keeps the client from starting, or null.
  [[nodiscard]] const SettingsFile* startup_blocker() const;

  // Each file's value, lowest precedence first.
  [[nodiscard]] std::vector<Setting> all(std::string_view pointer) const;
  // The merged list.
  [[nodiscard]] std::vector<Setting> items(std::string_view pointer) const;
  // The value with the highest precedence.
  [[nodiscard]] std::optional<Setting> winner(std::string_view pointer) const;
  // The same, if it is true.
  [[nodiscard]] std::optional<Setting> switched_on(std::string_view pointer) const;

  // The setting by which an administrator requires the sandbox. A repository then cannot loosen it.
  [[nodiscard]] std::optional<Setting> sandbox_requirement() const;
  // The value of sandbox.enabled that counts.
  [[nodiscard]] std::optional<Setting> sandbox_switch() const;
  [[nodiscard]] bool sandboxed() const;
  // The newest release that managed settings let start.
  [[nodiscard]] std::optional<ClientVersion> version_cap() const;

 private:
  ClientModel client_;
  std::vector<Setting> files_;
};

struct LoadedHooks {
  // Lowest scope first, as firing_handlers() wants them. Each `source` is "PATH:LINE".
  std::vector<Handler> handlers;
  // Valid handlers that never run, each with the reason in whole sentences.
  struct Dropped {
    Handler handler;
    std::string reason;
  };
  std::vector<Dropped> dropped;
};

// The PreToolUse handlers that load, given discarded files and the settings that limit hooks.
// For a file so broken that it shows no handler, see SettingsFile::why_not_loaded().
LoadedHooks load_hooks(const Settings& settings);

// The setting that switches off the hooks of that scope, if one does. A plugin's count as the user's,
// unless managed settings enable it.
std::optional<Setting> hooks_switched_off(const Settings& settings, Scope scope, bool in_plugin = false);
// A sentence on that setting, or one that refuses this handler alone; empty if it runs.
std::string why_switched_off(const Settings& settings, const Handler& handler, Scope scope);

}  // namespace guardfuzz
