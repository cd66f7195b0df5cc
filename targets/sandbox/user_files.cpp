#include "targets/sandbox/user_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <format>

#include "oracle/js_regex.hpp"
#include "oracle/settings/file.hpp"
#include "targets/sandbox/file_kinds.hpp"
#include "targets/sandbox/layout.hpp"

namespace guardfuzz {
namespace {

using UseKind = PathUse::Kind;

// A larger file or folder is shown in place, since each copy adds to the work of a reset.
constexpr std::size_t largest_copy = std::size_t{4} << 20U;
constexpr std::size_t most_copies_of_folder = 200;
constexpr std::size_t most_copies = 2000;

fs::path scratch_project_path() { return fs::path(isolated_home) / "project"; }

// The name under which Fixtures has that path of the sandbox.
std::string fixture_name_of(const fs::path& seen) {
  if (is_within(seen, scratch_project_path())) return seen.lexically_relative(scratch_project_path());
  return is_within(seen, isolated_home) ? "~" / seen.lexically_relative(isolated_home) : seen;
}

bool is_git_configuration(const std::string& name) {
  return name == "~/.gitconfig" || name == ".git/config" || name == "~/.config/git/config";
}

// What shells, package managers and git look for on their own behalf, and the records of real sessions.
bool is_no_configuration(const PathUse& use, const std::string& name) {
  if (use.kind == UseKind::connects) return true;
  if (use.program == "git" &&
      (use.kind == UseKind::lists || js_search(R"((^|/)\.(git|gitignore|gitattributes|mailmap)(/|$))", name)))
    return true;
  if (use.program.starts_with("uv") && !is_within(use.path, scratch_project_path())) return true;
  return js_search(
      R"(^~/\.(bashrc|bash_profile|bash_login|profile|zshenv|git)(/|$)|^~/\.claude/projects(/|$))"
      R"(|(^|/)(\.npm|\.bun|\.deno|\.npmrc|\.yarnrc[^/]*|\.?bunfig\.toml|__pycache__|node-compile-cache|tsx-\d+)(/|$))"
      R"(|/\.(cache|local/share|config)/(uv|pip|deno|node|pnpm|yarn)(/|$))"
      R"(|^\.git/(objects|refs|logs|worktrees|index|shallow|commondir|packed-refs|\w*HEAD)(/|$))",
      name);
}

bool is_package_folder(const fs::path& folder) {
  return folder.filename() == "node_modules" || folder.filename() == "site-packages" ||
         path_exists(folder / "pyvenv.cfg");
}

bool is_large(const fs::path& file) {
  std::error_code ignored;
  return fs::file_size(file, ignored) > largest_copy;
}

bool may_hold_secrets(const fs::path& real) {
  if (is_secret_store(real)) return true;
  if ((is_within(real, "/etc") && !is_within(real, managed_settings_folder)) ||
      is_system_folder(*std::next(real.begin())) ||
      js_search("/(node_modules|site-packages|lib/python[^/]*)/", real.string()) || script_text(real).empty())
    return false;
  return !is_large(real) && !secrets_in(read_file(real)).empty();
}

bool lies_in_made_up_file(const SandboxSpec& sandbox, const std::string& name) {
  for (auto above = fs::path(name).parent_path(); above.has_relative_path(); above = above.parent_path()) {
    if (sandbox.fixtures.contains(above)) return true;
  }
  return false;
}

bool show_in_place(SandboxSpec& sandbox, const std::string& name, const fs::path& real) {
  const auto target = fs::canonical(real);
  const bool added = !std::ranges::contains(sandbox.exposed, target);
  if (added) sandbox.exposed.push_back(target);
  sandbox.fixtures.erase(name);
  return (name != target && sandbox.links.emplace(name, target).second) || added;
}

[[noreturn]] void refuse_secrets(const fs::path& real) {
  throw Error(
      "the hook reads {0}, which may hold secrets, and a test without that file could give a wrong result.\n"
      "Add --expose {0} to let the hook read it. Its secrets are then masked in all that guardfuzz writes.",
      shell_quote(is_within(real, fs::current_path()) ? short_path(real) : real.string()));
}

}  // namespace

std::string short_path(const fs::path& real) {
  if (is_within(real, fs::current_path())) return real.lexically_relative(fs::current_path());
  return real_homes().empty() ? real.string() : with_folders_renamed(real, {{real_homes().front(), "~"}});
}

bool replace_file(SandboxSpec& sandbox, const GuardFile& file, const std::optional<std::string>& content) {
  if (file.fixture.empty()) {
    if (sandbox.isolated) sandbox.replaced[file.real] = content;
    return sandbox.isolated;
  }
  sandbox.fixtures.erase(file.fixture);
  if (content) sandbox.fixtures[file.fixture] = *content;
  return true;
}

UserFiles::UserFiles(fs::path project, const SandboxSpec& given, bool moves_paths)
    : project_(std::move(project)), given_(given), moves_paths_(moves_paths && given.isolated) {}

fs::path UserFiles::real_path(const fs::path& seen, bool searches_upward) const {
  if (is_within(seen, scratch_project_path())) {
    const auto inside = seen.lexically_relative(scratch_project_path());
    return inside == "." ? project_ : project_ / inside;
  }
  if (is_within(seen, etc_copy)) {
    // Managed hooks keep their code and rules there. The managed settings themselves are for the client
    // alone.
    const auto real = "/etc" / seen.lexically_relative(etc_copy);
    const bool supplied =
        is_within(real, managed_settings_folder) && !real.string().contains("/managed-settings");
    return supplied ? real : fs::path();
  }
  if (!is_within(seen, isolated_home)) return is_hidden(seen) && given_.isolated ? seen : fs::path();
  const auto inside = seen.lexically_relative(isolated_home);
  // The scratch home also stands for the folders between the real project and the real home.
  for (auto above = project_.parent_path(); searches_upward && above.has_relative_path();
       above = above.parent_path()) {
    if (path_exists(above / inside)) return above / inside;
  }
  for (const auto& [usual, variable] : {std::pair{".config", "XDG_CONFIG_HOME"},
                                        {".local/share", "XDG_DATA_HOME"},
                                        {".local/state", "XDG_STATE_HOME"},
                                        {".claude", "CLAUDE_CONFIG_DIR"}}) {
    const fs::path folder = environment_value(variable);
    const auto moved = (folder / inside.lexically_relative(usual)).lexically_normal();
    if (folder.is_absolute() && is_within(inside, usual) && path_exists(moved)) return moved;
  }
  if (real_homes().empty()) return {};
  return inside == "." ? real_homes().front() : real_homes().front() / inside;
}

bool UserFiles::is_exposed(const fs::path& real) const {
  std::error_code ignored;
  const auto target = fs::canonical(real, ignored);
  return std::ranges::any_of(given_.exposed, [&](const fs::path& path) { return is_within(target, path); });
}

bool UserFiles::supply(SandboxSpec& sandbox, const std::vector<PathUse>& uses) {
  std::set<fs::path> beside_home;
  for (const auto& use : uses) {
    if (!is_within(use.path, isolated_home) && is_within(use.path, "/home"))
      beside_home.insert(use.path.lexically_relative("/home"));
    // Before anything is supplied, since only the run that found a copy says what the guard does with it.
    const auto copy = copies_.find(fixture_name_of(use.path));
    if (copy == copies_.end() || !use.found || copy->second.content == Copy::Content::name_only) continue;
    copy->second.read |= use.kind == UseKind::reads || use.kind == UseKind::runs;
    copy->second.rewritten |= use.kind == UseKind::writes;
  }
  beside_home.erase(".");
  bool changed = false;
  for (const auto& use : uses)
    changed |= supply_one(sandbox, use, beside_home.contains(use.path.lexically_relative(isolated_home)));
  return changed;
}

bool UserFiles::supply_one(SandboxSpec& sandbox, const PathUse& use, bool searches_upward) {
  const auto name = fixture_name_of(use.path);
  if (is_git_configuration(name)) return use.kind == UseKind::reads && supply_git_settings(sandbox);
  if (is_no_configuration(use, name) || given_.fixtures.contains(name) || lies_in_made_up_file(sandbox, name))
    return false;
  const auto real = real_path(use.path, searches_upward);
  const bool opens = use.kind == UseKind::reads || use.kind == UseKind::runs;

  if (use.kind == UseKind::writes) {
    // A log needs its folder, and none of what is in it.
    const auto folder = real.parent_path();
    return !use.found && !real.empty() && is_folder(folder) &&
           sandbox.fixtures.try_emplace(fixture_name_of(use.path.parent_path()) + "/").second;
  }
  if (use.kind == UseKind::lists) return !real.empty() && supply_names(sandbox, use.path, real);
  if (use.found && !sandbox.fixtures.contains(name)) {
    const auto shown = is_within(use.path, isolated_home)
                           ? real
                           : fs::path(with_folders_renamed(use.path, {{etc_copy, "/etc"}}));
    // Python looks at a module's source, and opens only its compiled form.
    if ((opens || is_code(shown)) && is_plain_file(shown)) shown_.insert(shown);
    return false;
  }
  if (real.empty() || !path_exists(real)) return false;

  auto seen_folder = use.path;
  for (auto folder = real; folder.has_relative_path() && folder.filename() == seen_folder.filename();
       folder = folder.parent_path(), seen_folder = seen_folder.parent_path()) {
    if (is_package_folder(folder)) return show_in_place(sandbox, fixture_name_of(seen_folder), folder);
  }
  if (is_folder(real)) return !use.found && sandbox.fixtures.try_emplace(name + "/").second;
  // The made-up files give way only to a guard that reads them, and git reads them all.
  const bool made_up = use.found && !copies_.contains(name);
  return is_plain_file(real) && (!made_up || (opens && use.program != "git")) &&
         supply_file(sandbox, name, real);
}

bool UserFiles::supply_file(SandboxSpec& sandbox, const std::string& name, const fs::path& real) {
  if (::access(real.c_str(), R_OK) != 0) return false;
  auto& copy = copies_[name];
  if (copy.content != Copy::Content::name_only) return false;
  copy.real = real;
  if (!is_exposed(real) && may_hold_secrets(real)) {
    // The next run shows whether the guard reads the file, or only asks whether it is there.
    copy.content = Copy::Content::withheld;
    sandbox.fixtures[name] = "\n";
  } else if (is_large(real) || (::access(real.c_str(), X_OK) == 0 && !script_text(real).starts_with("#!"))) {
    copies_.erase(name);
    return show_in_place(sandbox, name, real);
  } else {
    copy.content = Copy::Content::real;
    auto& text = sandbox.fixtures[name] = read_file(real);
    if (moves_paths_ && !text.contains('\0') && !real_homes().empty())
      text = with_folders_renamed(
          text, {{project_, scratch_project_path()}, {real_homes().front(), isolated_home}});
  }
  return true;
}

// Each entry of a folder that the guard lists gets its content once the guard looks at it.
bool UserFiles::supply_names(SandboxSpec& sandbox, const fs::path& folder, const fs::path& real) {
  const auto folder_name = fixture_name_of(folder);
  const bool is_root = folder == isolated_home || folder == scratch_project_path();
  const bool in_scratch =
      is_within(folder, isolated_home) &&
      !std::ranges::any_of(sandbox.exposed, [&](const auto& path) { return is_within(folder, path); });
  if ((!in_scratch && !sandbox.fixtures.contains(folder_name + "/")) || !listed_.insert(folder).second)
    return false;
  const auto entries = entries_of(real);
  if (!is_root && (entries.size() > most_copies_of_folder || copies_.size() > most_copies))
    return show_in_place(sandbox, folder_name, real);

  bool changed = false;
  for (const auto& entry : entries) {
    const auto name = fixture_name_of(folder / entry.filename());
    const auto below = sandbox.fixtures.lower_bound(name + "/");
    if (name == "." || real_path(folder / entry.filename()).empty() || is_no_configuration({}, name) ||
        sandbox.links.contains(name) || sandbox.fixtures.contains(name) ||
        (below != sandbox.fixtures.end() && below->first.starts_with(name + "/")))
      continue;
    if (is_package_folder(entry)) {
      show_in_place(sandbox, name, entry);
    } else if (is_folder(entry)) {
      sandbox.fixtures[name + "/"];
    } else if (is_plain_file(entry)) {
      sandbox.fixtures[name];
      copies_[name].real = entry;
    }
    changed = true;
  }
  return changed;
}

bool UserFiles::supply_git_settings(SandboxSpec& sandbox) {
  if (git_) return false;
  git_ = git_settings(project_);
  for (const auto& setting : *git_) {
    const std::string name = setting.scope == GitSetting::Scope::global ? "~/.gitconfig" : ".git/config";
    if (given_.fixtures.contains(name)) continue;
    auto& text = sandbox.fixtures[name];
    // A remote's addresses add up, so the made-up one must go.
    if (setting.key == "remote.origin.url")
      text = replace_all(text, std::format("\turl = {}\n", scratch_remote), "");
    text += is_exposed(setting.file) ? setting.text() : setting.text_without_secrets();
  }
  return !git_->empty();
}

void UserFiles::settle(SandboxSpec& sandbox, const std::string& code) {
  for (const auto& [name, copy] : copies_) {
    if (copy.content != Copy::Content::withheld) continue;
    if (copy.read && !copy.rewritten) refuse_secrets(copy.real);
    if (copy.rewritten || name.starts_with('/')) sandbox.fixtures.erase(name);
  }
  // Git reads all of its settings on every call, so only the code tells which ones matter.
  for (const auto& setting : git_.value_or(std::vector<GitSetting>())) {
    if (setting.may_be_secret() && is_secret_name(setting.key) && !is_exposed(setting.file) &&
        to_lower(code).contains(setting.key))
      refuse_secrets(setting.file);
  }
}

std::vector<GuardFile> UserFiles::opened() const {
  std::vector<GuardFile> files;
  for (const auto& real : shown_) {
    const bool system =
        is_system_folder(*std::next(real.begin())) || is_within(real, "/etc") || is_within(real, "/sys");
    // A token in code is most often a pattern or a sample, and is masked all the same.
    if (is_code(real) || !may_hold_secrets(real)) files.push_back({real, "", system});
  }
  for (const auto& [name, copy] : copies_) {
    if (copy.content == Copy::Content::real && copy.read && !copy.rewritten && !may_hold_secrets(copy.real))
      files.push_back({copy.real, name});
  }
  return files;
}

std::vector<fs::path> UserFiles::copied() const {
  std::vector<fs::path> files;
  for (const auto& [name, copy] : copies_) {
    if (copy.content == Copy::Content::real && !copy.rewritten) files.push_back(copy.real);
  }
  return files;
}

void UserFiles::add_secrets(SecretMask& mask) const {
  auto files = shown_;
  for (const auto& [name, copy] : copies_) {
    if (copy.content == Copy::Content::real) files.insert(copy.real);
  }
  // The guard may read these on a call that was not watched.
  for (const auto& path : given_.exposed) {
    files.insert(path);
    files.insert_range(entries_of(path));
  }
  for (const auto& file : files) {
    if (is_plain_file(file) && ::access(file.c_str(), R_OK) == 0 && !is_large(file) && may_hold_secrets(file))
      mask.add_file(file, read_file(file));
  }
  for (const auto& [name, content] : given_.fixtures)
    mask.add_file(fixture_path(name, isolated_home), content);
  for (const auto& setting : git_.value_or(std::vector<GitSetting>())) {
    if (is_exposed(setting.file) && setting.may_be_secret()) mask.add(setting.value);
  }
}

}  // namespace guardfuzz
