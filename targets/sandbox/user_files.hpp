#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "targets/sandbox/git_configuration.hpp"
#include "targets/sandbox/path_log.hpp"
#include "targets/sandbox/sandbox.hpp"
#include "targets/secrets.hpp"

namespace guardfuzz {

// A real file that a guard reads or runs: its code, its rules, or a part of its interpreter.
struct GuardFile {
  fs::path real;        // on the host
  std::string fixture;  // the name of its copy in the sandbox, if it is not shown in its own place
  bool system = false;  // it lies in /usr or the like

  auto operator<=>(const GuardFile&) const = default;
};

// For people: relative to the current folder, or starting with "~".
std::string short_path(const fs::path& real);

// Makes the guard find other content in that file or, given none, no file. The real one stays as it is.
// False if that is impossible, since without isolation the guard reads the real one.
bool replace_file(SandboxSpec& sandbox, const GuardFile& file, const std::optional<std::string>& content);

// Gives a sandbox copies of the user's files that a watched guard looks for there.
class UserFiles {
 public:
  // `given` holds what the user chose with options: those fixtures stay, and those exposed paths may hold
  // secrets. With `moves_paths`, the real project and home become the scratch ones in the text of each copy.
  UserFiles(fs::path project, const SandboxSpec& given, bool moves_paths);

  // Takes the uses of one call, with the scratch home as `isolated_home`. True if the guard would now find
  // something else, so that the call must be watched again.
  bool supply(SandboxSpec& sandbox, const std::vector<PathUse>& uses);

  // Ends the watching. Throws Error if the guard reads a file that may hold secrets and is not exposed.
  // `code` is the guard's source text.
  void settle(SandboxSpec& sandbox, const std::string& code);

  // Without those that may hold secrets.
  [[nodiscard]] std::vector<GuardFile> opened() const;
  // The real files that the sandbox has a copy of.
  [[nodiscard]] std::vector<fs::path> copied() const;
  // Adds the secrets in the files that the guard read.
  void add_secrets(SecretMask& mask) const;

 private:
  // A file that stands for a real one.
  struct Copy {
    enum class Content { name_only, withheld, real };

    fs::path real;
    Content content = Content::name_only;
    bool read = false;
    bool rewritten = false;  // by the guard, so it is a log or other state
  };

  bool supply_one(SandboxSpec& sandbox, const PathUse& use, bool searches_upward);
  bool supply_file(SandboxSpec& sandbox, const std::string& name, const fs::path& real);
  bool supply_names(SandboxSpec& sandbox, const fs::path& folder, const fs::path& real);
  bool supply_git_settings(SandboxSpec& sandbox);
  [[nodiscard]] fs::path real_path(const fs::path& seen, bool searches_upward = false) const;
  [[nodiscard]] bool is_exposed(const fs::path& real) const;

  fs::path project_;
  SandboxSpec given_;
  bool moves_paths_;
  std::map<std::string, Copy> copies_;  // by the fixture's name
  std::set<fs::path> listed_;
  std::set<fs::path> shown_;  // real files that the guard opens in their own place
  std::optional<std::vector<GitSetting>> git_;
};

}  // namespace guardfuzz
