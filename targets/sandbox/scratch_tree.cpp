#include "targets/sandbox/scratch_tree.hpp"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <array>
#include <format>
#include <set>

namespace guardfuzz {
namespace {

void mount_scratch(const fs::path& path) {
  fs::create_directory(path);
  checked(::mount("tmpfs", path.c_str(), "tmpfs", MS_NOSUID | MS_NODEV, "size=512m,mode=755"),
          "mount " + path.string());
}

}  // namespace

void create_fixture(const fs::path& path, std::string_view content) {
  const auto action = "create " + path.string();
  const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
  const Descriptor file(static_cast<int>(
      checked(::open(path.c_str(), flags, content.starts_with("#!") ? 0755 : 0644), action)));
  write_all(file.get(), content, action);
}

ScratchTree::ScratchTree(const Layout& layout, fs::path staging) : staging_(std::move(staging)) {
  for (const auto& [path, place] : layout) places_[path].place = place;
  for (auto& entry : places_) watched_.push_back(&entry);
}

ScratchTree::Stamp ScratchTree::stamp_of(const fs::path& path) {
  struct stat info{};
  if (::lstat(path.c_str(), &info) != 0) return {};
  return {info.st_dev,          info.st_ino,         info.st_mode,        info.st_mtim.tv_sec,
          info.st_mtim.tv_nsec, info.st_ctim.tv_sec, info.st_ctim.tv_nsec};
}

// Any write in a view makes an entry in its upper folder, but may leave that folder's date as it was.
bool ScratchTree::is_written(const Tracked& tracked) {
  if (!tracked.open_changes) return false;
  ::rewinddir(tracked.open_changes.get());
  int entries = 0;
  while (entries <= 2 && ::readdir(tracked.open_changes.get()) != nullptr) ++entries;
  return entries > 2;  // "." and ".."
}

void ScratchTree::restore() {
  std::vector<Places::value_type*> rebuilt;
  for (auto* entry : watched_) {
    auto& [path, tracked] = *entry;
    const auto now = stamp_of(path);

    const bool same = tracked.place.shows_host() ? std::get<0>(now) == std::get<0>(tracked.stamp) &&
                                                       std::get<1>(now) == std::get<1>(tracked.stamp)
                                                 : now == tracked.stamp;
    if (same && now != Stamp{} && !is_written(tracked)) continue;
    rebuild(path, tracked, now);
    rebuilt.push_back(entry);
    if (const auto parent = places_.find(path.parent_path()); parent != places_.end())
      rebuilt.push_back(&*parent);
  }
  for (auto* entry : rebuilt) {
    // With an old date, any write shows even within one tick of the clock.
    constexpr std::array<timespec, 2> long_ago{{{scratch_date, 0}, {scratch_date, 0}}};
    if (!entry->second.place.shows_host()) {
      ::utimensat(AT_FDCWD, entry->first.c_str(), long_ago.data(), AT_SYMLINK_NOFOLLOW);
    }
    entry->second.stamp = stamp_of(entry->first);
  }
}

void ScratchTree::forget_read_only_places() {
  const auto root = std::get<0>(stamp_of("/"));
  // A mount point cannot be moved, except with a folder above it.
  std::set<fs::path> fixed{"/"};
  std::erase_if(watched_, [&](const auto* entry) {
    const auto& [path, tracked] = *entry;
    const bool is_fixed =
        std::get<0>(tracked.stamp) == root ||
        (tracked.place.kind == Place::Kind::read_only && fixed.contains(path.parent_path()));
    if (is_fixed) fixed.insert(path);
    return is_fixed;
  });
}

void ScratchTree::rebuild(const fs::path& path, Tracked& tracked, const Stamp& now) {
  const bool is_folder = S_ISDIR(std::get<2>(now));
  switch (tracked.place.kind) {
    case Place::Kind::file:
      remove_tree(path);
      create_fixture(path, tracked.place.text);
      break;
    case Place::Kind::link:
      remove_tree(path);
      fs::create_symlink(tracked.place.text, path);
      break;
    case Place::Kind::folder:
      if (!is_folder) fs::remove(path);
      fs::create_directory(path);
      // The top of the sandbox also holds what bubblewrap put there.
      if (tracked.stamp != Stamp{}) empty_folder(path);
      break;
    case Place::Kind::scratch:
      if (is_folder && std::get<0>(now) == std::get<0>(tracked.stamp)) {
        empty_folder(path);
      } else {
        mount_scratch(path);
      }
      break;
    case Place::Kind::cache:
      tracked.place.text.empty() ? mount_scratch(path) : show_host(path, tracked);
      tracked.open_changes.reset();
      break;
    case Place::Kind::view:
    case Place::Kind::read_only:
      show_host(path, tracked);
      break;
  }
}

void ScratchTree::empty_folder(const fs::path& path) const {
  ::chmod(path.c_str(), 0755);
  for (const auto& child : entries_of(path)) {
    if (!places_.contains(child)) remove_tree(child);
  }
}

void ScratchTree::show_host(const fs::path& path, Tracked& tracked) {
  if (!tracked.changes.empty()) {
    ::umount2(path.c_str(), MNT_DETACH);
    remove_tree(tracked.changes.parent_path());
    tracked.changes.clear();
    tracked.open_changes.reset();
  }
  const auto host_path = staging_ / "host" / fs::path(tracked.place.text).relative_path();
  const Descriptor source(::open(host_path.c_str(), O_PATH | O_CLOEXEC));
  std::error_code ignored;
  // The host's own files come and go, and root loses its privilege over other people's here.
  if (!source) return;
  const auto lower = std::format("/proc/self/fd/{}", source.get());
  if (fs::is_directory(lower)) {
    fs::create_directory(path);
  } else if (!fs::exists(fs::symlink_status(path, ignored))) {
    if (tracked.place.text == "/dev/null") return;
    create_fixture(path, "");
  }

  if (tracked.place.kind != Place::Kind::read_only) {
    const auto layer = staging_ / "changes" / std::to_string(++overlays_);
    fs::create_directories(layer / "upper");
    fs::create_directory(layer / "work");
    const auto options =
        std::format("lowerdir={0},upperdir={1}/upper,workdir={1}/work,userxattr", lower, layer.string());
    if (::mount("overlay", path.c_str(), "overlay", MS_NOSUID | MS_NODEV, options.c_str()) == 0) {
      tracked.changes = layer / "upper";
      tracked.open_changes.reset(::opendir(tracked.changes.c_str()));
      checked(tracked.open_changes ? 0 : -1, "watch " + path.string());
      return;
    }
  }
  // Bubblewrap made the source read-only, and a bind keeps that.
  checked(::mount(lower.c_str(), path.c_str(), nullptr, MS_BIND | MS_REC, nullptr), "mount " + path.string());
}

}  // namespace guardfuzz
