#pragma once

#include <dirent.h>

#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "targets/sandbox/layout.hpp"

namespace guardfuzz {

// The agent's files: makes a layout real, and makes it so again after a guard has written to it.
class ScratchTree {
 public:
  // `staging` reaches the folder that holds the host's root. It is empty without isolation.
  ScratchTree(const Layout& layout, fs::path staging);

  // Costs one lstat per place when nothing has changed.
  void restore();

  // Stops looking at places that no guard can change.
  void forget_read_only_places();

 private:
  // Device, inode, mode, and the times of the last change.
  using Stamp = std::tuple<dev_t, ino_t, mode_t, long, long, long, long>;

  struct CloseFolder {
    void operator()(DIR* folder) const { ::closedir(folder); }
  };

  struct Tracked {
    Place place;
    Stamp stamp{};
    fs::path changes;  // a view's upper folder
    std::unique_ptr<DIR, CloseFolder> open_changes;
  };
  using Places = std::map<fs::path, Tracked>;

  static Stamp stamp_of(const fs::path& path);
  static bool is_written(const Tracked& tracked);
  void rebuild(const fs::path& path, Tracked& tracked, const Stamp& now);
  void empty_folder(const fs::path& path) const;
  void show_host(const fs::path& path, Tracked& tracked);

  Places places_;
  std::vector<Places::value_type*> watched_;  // those that a guard can change, parents first
  fs::path staging_;
  int overlays_ = 0;
};

// Makes a file that is executable if it starts with "#!".
void create_fixture(const fs::path& path, std::string_view content);

}  // namespace guardfuzz
