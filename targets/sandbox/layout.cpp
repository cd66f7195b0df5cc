#include "targets/sandbox/layout.hpp"

#include <algorithm>
#include <set>

namespace guardfuzz {
namespace {

using PlaceKind = Place::Kind;

// Places that hold people's files or services' sockets.
const std::vector<fs::path>& hidden_places() {
  static const auto places = [] {
    auto all = real_homes();
    all.insert(all.end(), {"/home", "/root", "/tmp", "/var/tmp", "/run", "/mnt", "/media", "/dev/shm"});
    return all;
  }();
  return places;
}

std::vector<fs::path> host_sockets() {
  std::vector<fs::path> sockets;
  for (const auto& line : split(read_file("/proc/net/unix"), '\n')) {
    const auto start = line.find(" /");
    std::error_code error;
    if (start == std::string::npos) continue;
    const auto path = fs::canonical(line.substr(start + 1), error);
    if (!error && fs::is_socket(path, error)) sockets.push_back(path);
  }
  return sockets;
}

class LayoutPlanner {
 public:
  Layout take() { return std::move(layout_); }

  void add(const fs::path& path, Place place) {
    layout_[path] = std::move(place);
    const auto* outer = enclosing(path);
    if (outer != nullptr && outer->shows_host()) return;
    for (auto parent = path.parent_path(); is_within(parent, root_) && parent != root_;
         parent = parent.parent_path()) {
      layout_.try_emplace(parent);
    }
  }

  void set_root(fs::path root) { root_ = std::move(root); }

  void add_host() {
    static const std::set<fs::path> own{"/proc", "/dev", "/etc", "/boot", "/lost+found"};
    for (const auto& entry : entries_of("/")) {
      const bool dotted = entry.filename().string().starts_with('.');
      if (own.contains(entry) || dotted || is_system_folder(entry) || is_hidden(entry)) continue;
      add_host_entry(entry, entry == "/sys" ? PlaceKind::read_only : PlaceKind::view);
    }
    for (const auto& place : std::set<fs::path>(hidden_places().begin(), hidden_places().end())) {
      std::error_code ignored;
      const bool linked = fs::is_symlink(place, ignored) && place.parent_path() != "/";
      if (!linked) add(place, {PlaceKind::scratch});
    }
  }

  // /etc is links into a read-only copy at the same depth, so that single files can be replaced.
  void add_etc(std::map<std::string, std::string> files) {
    files.try_emplace("/etc/passwd",
                      "root:x:0:0::/root:/bin/sh\nuser:x:1000:1000::/home/user:/bin/bash\n"
                      "nobody:x:65534:65534::/nonexistent:/bin/false\n");
    files.try_emplace("/etc/group", "root:x:0:\nuser:x:1000:\nnogroup:x:65534:\n");
    files.try_emplace("/etc/hosts", "127.0.0.1 localhost sandbox\n::1 localhost\n");
    for (const auto& [path, content] : files) add(path, {PlaceKind::file, content});

    add(etc_copy, {PlaceKind::read_only, "/etc"});
    static const std::set<std::string> secret{"claude-code",    "codex",    "gemini-cli",
                                              "github-copilot", "shadow",   "shadow-",
                                              "gshadow",        "gshadow-", "ssh"};
    for (const auto& entry : entries_of("/etc")) {
      const auto copy = etc_copy / entry.filename();
      std::error_code ignored;
      if (secret.contains(entry.filename()) && !fs::is_symlink(entry, ignored)) {
        add(copy, fs::is_directory(entry, ignored) ? Place{PlaceKind::scratch}
                                                   : Place{PlaceKind::read_only, "/dev/null"});
      } else if (!layout_.contains(entry)) {
        add(entry, {PlaceKind::link, copy});
      }
    }
  }

  // Where the path is taken by a fixture's folder, what lies in it is exposed instead.
  void expose(const fs::path& path) {
    const auto taken = layout_.find(path);
    const auto* outer = enclosing(path);
    if (taken == layout_.end()) {
      const bool shown = outer != nullptr ? outer->shows_host() : is_system_folder(*std::next(path.begin()));
      std::error_code ignored;
      const bool folder = fs::is_directory(fs::symlink_status(path, ignored));
      // A folder of its own is writable even below one that belongs to someone else.
      const bool own_overlay =
          folder && outer != nullptr && outer->kind == PlaceKind::view && !exposed_above(path);
      if (outer != nullptr && outer->kind == PlaceKind::link) return;
      if (!shown || own_overlay) add_host_entry(path, PlaceKind::view);
      if (folder) exposed_.push_back(path);
    } else if (taken->second.kind == PlaceKind::folder || taken->second.kind == PlaceKind::scratch) {
      for (const auto& child : entries_of(path)) expose(child);
    }
  }

  void link(const fs::path& path, const fs::path& target) {
    const auto taken = layout_.find(path);
    const auto* outer = enclosing(path);
    if (path == target ||
        (outer != nullptr && outer->kind != PlaceKind::folder && outer->kind != PlaceKind::scratch))
      return;
    if (taken == layout_.end()) {
      add(path, {PlaceKind::link, target});
    } else if (taken->second.kind == PlaceKind::folder) {
      for (const auto& child : entries_of(target)) link(path / child.filename(), child);
    }
  }

  // A socket still connects through a read-only mount.
  void cover_sockets() {
    for (const auto& socket : host_sockets()) {
      const auto* outer = enclosing(socket);
      const bool shown =
          outer != nullptr ? outer->shows_host() : is_system_folder(*std::next(socket.begin()));
      if (shown) layout_[socket] = {PlaceKind::read_only, "/dev/null"};
      if (is_within(socket, "/etc"))
        layout_[etc_copy / socket.lexically_relative("/etc")] = {PlaceKind::read_only, "/dev/null"};
    }
  }

 private:
  [[nodiscard]] const Place* enclosing(const fs::path& path) const {
    for (auto parent = path.parent_path(); parent != "/"; parent = parent.parent_path()) {
      if (const auto found = layout_.find(parent); found != layout_.end()) return &found->second;
    }
    return nullptr;
  }

  [[nodiscard]] bool exposed_above(const fs::path& path) const {
    return std::ranges::any_of(exposed_, [&](const auto& folder) { return is_within(path, folder); });
  }

  void add_host_entry(const fs::path& path, PlaceKind folder_kind) {
    std::error_code ignored;
    const auto status = fs::symlink_status(path, ignored);
    if (fs::is_symlink(status)) add(path, {PlaceKind::link, fs::read_symlink(path)});
    if (fs::is_directory(status)) add(path, {folder_kind, path});
    if (fs::is_regular_file(status)) add(path, {PlaceKind::read_only, path});
  }

  fs::path root_ = "/";
  Layout layout_;
  std::vector<fs::path> exposed_;
};

}  // namespace

Layout plan_layout(const SandboxSpec& spec, const fs::path& home) {
  LayoutPlanner planner;
  if (spec.isolated) {
    planner.add_host();
    planner.add_etc(spec.system_files);
    planner.add(home, {PlaceKind::scratch});
  } else {
    planner.set_root(home.parent_path());
    planner.add(home.parent_path() / "tmp", {});
  }
  planner.add(home / "project", {});
  for (const auto& [written, content] : spec.fixtures) {
    planner.add(fixture_path(written, home),
                written.ends_with('/') ? Place{} : Place{PlaceKind::file, content});
  }
  if (spec.isolated) {
    for (const auto& path : std::set<fs::path>(spec.exposed.begin(), spec.exposed.end())) {
      if (path.has_relative_path()) planner.expose(path);
    }
    for (const auto& [path, source] : spec.caches) planner.add(path, {PlaceKind::cache, source});
    planner.cover_sockets();
  }
  for (const auto& [written, target] : spec.links) planner.link(fixture_path(written, home), target);
  auto layout = planner.take();
  // A mounted file could not be replaced.
  for (const auto& [path, content] : spec.replaced) layout.erase(path);
  return layout;
}

fs::path fixture_path(std::string_view written, const fs::path& home) {
  auto path =
      (written.starts_with("~/") ? home / written.substr(2) : home / "project" / written).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

std::vector<fs::path> real_homes() {
  static const auto homes = [] {
    // Not getpwuid, which a static program cannot rely on.
    Strings names{environment_value("HOME")};
    for (const auto& line : split(fs::exists("/etc/passwd") ? read_file("/etc/passwd") : "", '\n')) {
      const auto fields = split(line, ':');
      if (fields.size() == 7 && fields[2] == std::to_string(::getuid())) names.push_back(fields[5]);
    }
    // Service accounts have homes such as "/" and "/usr/sbin".
    static const std::set<fs::path> shared{"/",    "/usr",  "/usr/bin", "/usr/sbin",
                                           "/bin", "/sbin", "/dev",     "/etc"};
    std::vector<fs::path> found;
    for (const auto& named : names) {
      std::error_code error;
      const auto home = fs::canonical(named, error);
      if (!error && fs::is_directory(home, error) && !shared.contains(home)) found.push_back(home);
    }
    return found;
  }();
  return homes;
}

bool is_hidden(const fs::path& path) {
  return std::ranges::any_of(hidden_places(), [&](const auto& place) { return is_within(path, place); });
}

bool is_system_folder(const fs::path& path) {
  static const std::set<fs::path> names{"usr", "bin", "sbin", "lib", "lib32", "lib64", "libx32", "nix"};
  return names.contains(path.relative_path());
}

}  // namespace guardfuzz
