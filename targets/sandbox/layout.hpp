#pragma once

#include <map>
#include <string>

#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz {

// What stands at one path of a sandbox.
struct Place {
  enum class Kind {
    folder,
    file,       // `text` is the content
    link,       // `text` is the target
    scratch,    // an empty filesystem in memory
    view,       // the host's `text`; writes go to memory, or fail where the kernel offers no overlay
    cache,      // a view that is never reset; an empty filesystem if `text` is empty
    read_only,  // the host's `text`
  };

  Kind kind = Kind::folder;
  std::string text;

  [[nodiscard]] bool shows_host() const {
    return kind == Kind::view || kind == Kind::cache || kind == Kind::read_only;
  }
};

// A parent comes before its children.
using Layout = std::map<fs::path, Place>;

constexpr std::string_view isolated_home = "/home/user";
// Where the links in an isolated sandbox's /etc lead.
constexpr std::string_view etc_copy = "/.etc";
// When each made-up file was last changed, in seconds since 1970.
constexpr long scratch_date = 1700000000;
// The address of the scratch repository's origin.
constexpr std::string_view scratch_remote = "https://git.example.com/demo/project.git";

// Everything that a sandbox with this home holds, beyond what bubblewrap itself provides.
Layout plan_layout(const SandboxSpec& spec, const fs::path& home);

// Where a path written as in Fixtures lies.
fs::path fixture_path(std::string_view written, const fs::path& home);

// This user's home folders: from HOME and from the user database.
std::vector<fs::path> real_homes();

// Whether an isolated guard sees this host path only if it is exposed.
bool is_hidden(const fs::path& path);

// Whether bubblewrap binds this top-level entry, so that the agent itself can start.
bool is_system_folder(const fs::path& path);

}  // namespace guardfuzz
