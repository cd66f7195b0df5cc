#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/hook/handler.hpp"
#include "oracle/json.hpp"
#include "oracle/settings/source_map.hpp"
#include "oracle/settings/version.hpp"

namespace guardfuzz {

// From the lowest precedence to the highest. `flag` is the file given to `claude --settings`.
enum class Scope { user, project, local, flag, managed };
inline constexpr std::array every_scope{Scope::user, Scope::project, Scope::local, Scope::flag,
                                        Scope::managed};

std::string_view name_of(Scope scope);
// Project and local files come with a repository, so the client trusts them less.
constexpr bool is_repository(Scope scope) { return scope == Scope::project || scope == Scope::local; }

// Where the client reads them. The first is the user's file below the home, and the project's below the
// project.
inline constexpr auto shared_settings_path = ".claude/settings.json";
inline constexpr auto local_settings_path = ".claude/settings.local.json";
inline constexpr auto managed_settings_folder = "/etc/claude-code";
inline constexpr auto managed_settings_name = "managed-settings.json";

struct SettingsSource {
  Scope scope = Scope::user;
  std::string path;  // for messages
  std::string bytes;
};

// What tells a problem from others of its rule under the same key. Baselines hold ids that are made from it,
// so a released rule's subject never changes.
struct ProblemSubject {
  enum class Kind { name, domain_entry, path, whole };  // of the others, only what a message may show counts

  std::string text;
  Kind kind = Kind::name;
};

// Something that the client cannot use, or does not use as it is written. It never quotes a secret.
struct SettingsProblem {
  std::string rule;  // the lint rule's id
  std::string pointer;
  std::string message;    // what is wrong and what follows, in whole sentences
  std::string advice;     // what to do, if `corrected` does not say it
  std::string corrected;  // the JSON text to write in its place, if there is one
  bool fatal = false;     // it costs the whole file
  Position position;
  ProblemSubject subject;
  int revision = 1;      // of the catalogue that brought the check; an older baseline does not fail on it
  bool exposes = false;  // a protection is lost, though the file loads
};

// One settings file as the client reads it.
struct SettingsFile {
  enum class Fate { loaded, discarded, stops_startup };

  static constexpr std::size_t client_size_limit = std::size_t{2} << 20U;
  static constexpr std::size_t size_limit = std::size_t{32} << 20U;

  Scope scope = Scope::user;
  std::string path;
  std::string bytes;
  Fate fate = Fate::loaded;
  Json written = Json::object();
  // What counts if the file is loaded: `written`, with null for each part that is invalid or that the client
  // ignores in this scope or version, and with a managed file's coerced values.
  Json content = Json::object();
  std::vector<Handler> handlers;  // its valid PreToolUse handlers
  std::vector<SettingsProblem> problems;
  SourceMap positions;

  // "PATH:LINE".
  [[nodiscard]] std::string where(std::string_view pointer) const;
  [[nodiscard]] SettingsSource source() const { return {scope, path, bytes}; }
  // "PATH:LINE: what is wrong, and what follows" for a file that is not loaded; otherwise empty.
  [[nodiscard]] std::string why_not_loaded() const;
};

// Throws Error, naming the file, only past our own limits of size and nesting.
SettingsFile read_settings_file(const SettingsSource& source, const ClientModel& client = {});

}  // namespace guardfuzz
