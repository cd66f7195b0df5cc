#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "oracle/settings/credentials.hpp"

namespace guardfuzz {

// The absolute folders from which paths in settings count.
struct SettingsFolders {
  std::filesystem::path home;
  std::filesystem::path project;
  std::filesystem::path user_settings;  // ~/.claude
  std::filesystem::path flag_settings;  // the one that holds the flag file
};

enum class Visibility { readable, hidden, masked };
std::string_view name_of(Visibility visibility);

// What a sandboxed command can do with a path. A ruling without an entry is a default.
struct ReadRuling {
  Visibility visibility = Visibility::readable;
  std::string reason;
  std::optional<Setting> entry;
};
struct WriteRuling {
  bool writable = false;
  std::string reason;
  std::optional<Setting> entry;
};

// Paths are absolute and are compared by name; links are not followed. It holds if the sandbox is on.
class FilePolicy {
 public:
  FilePolicy(const Settings& settings, SettingsFolders folders);

  [[nodiscard]] ReadRuling read(const std::filesystem::path& path) const;
  [[nodiscard]] WriteRuling write(const std::filesystem::path& path) const;

  // The absolute form of an entry of sandbox.filesystem or sandbox.credentials.files.
  [[nodiscard]] std::filesystem::path resolve(const std::string& written, Scope scope) const;
  // The credential location that holds the path and is hidden unless a file in it is masked.
  [[nodiscard]] std::optional<std::filesystem::path> hidden_location(const std::filesystem::path& path) const;

 private:
  struct Rule {
    std::filesystem::path pattern;
    Setting origin;
  };
  using Rules = std::vector<Rule>;
  // A rule that covers a path, and how many of the path's parts it names.
  struct Match {
    const Rule* rule = nullptr;
    std::size_t depth = 0;
  };

  void add_entries(Rules& rules, const std::vector<Setting>& entries) const;
  void add_permission_rules(Rules& rules, const std::vector<Setting>& items, std::string_view tool) const;
  static Match deepest(const Rules& rules, const std::filesystem::path& path, bool trusted_only = false);
  [[nodiscard]] std::optional<ReadRuling> default_hiding(const std::filesystem::path& path) const;

  SettingsFolders folders_;
  bool hides_credentials_ = true;
  std::optional<Setting> disabled_;
  Rules deny_read_, allow_read_, deny_write_, allow_write_, denied_credentials_, masks_;
};

}  // namespace guardfuzz
