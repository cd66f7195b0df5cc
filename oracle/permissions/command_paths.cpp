#include "oracle/permissions/command_paths.hpp"

#include <algorithm>

#include "oracle/js_regex.hpp"
#include "oracle/paths.hpp"
#include "oracle/permissions/programs.hpp"

namespace guardfuzz::permissions {
namespace {

const std::string& wrappers_before_paths() {
  static const std::string wrappers = std::string(neutral_wrappers) + " env";
  return wrappers;
}

std::string folder_before_pattern(const std::string& name) {
  const auto slash = name.rfind('/', name.find_first_of("*?["));
  return slash == std::string::npos ? "." : name.substr(0, slash + 1);
}

class PathWalk {
 public:
  explicit PathWalk(const Policy& policy)
      : policy_(policy), start_(policy.session().folders.project), cwd_(start_) {}

  void visit(const CommandPart& part) {
    const Strings words = part.inside(wrappers_before_paths());
    for (std::size_t i = 0; i < part.targets.size(); ++i) visit(part.source.redirections[i], part.targets[i]);
    if (words.empty()) return;
    for (const auto& operand : file_operands(words)) {
      const bool is_pattern = part.has_pattern && has_glob(operand.name);
      if (operand.read) read(is_pattern ? folder_before_pattern(operand.name) : operand.name);
      if (operand.written && !is_pattern) write(operand.name, false);
      if (is_pattern && (operand.written || words[0] == "cp")) unsettle(Ground::not_understood, operand.name);
    }
    // An option such as --target-directory could name a path.
    if ((words[0] == "cp" || words[0] == "mv") && operands_of(words).size() + 1 < words.size())
      unsettle(Ground::not_understood, words[0]);
    runs_git_ = runs_git_ || words[0] == "git";
    if (words[0] != "cd" && words[0] != "pushd") return;
    const auto folder = operands_of(words);
    cwd_ = resolve(folder.empty() ? "~" : folder.front(), cwd_);
    if (cwd_ != start_) ++moves_;
  }

  PathCheck finish() {
    if (moves_ > 1 || (moves_ > 0 && (runs_git_ || writes_))) unsettle(Ground::not_understood, "cd");
    return std::move(check_);
  }

 private:
  [[nodiscard]] std::string resolve(const std::string& name, const std::string& folder) const {
    std::string path = absolute_tool_path(name, policy_.session().folders.home, folder);
    if (path.size() > 1 && path.ends_with('/')) path.pop_back();
    return path;
  }

  void unsettle(Ground ground, const std::string& name) {
    if (!check_.unsettled) check_.unsettled = {.ground = ground, .part = name};
  }

  // Deny rules are tried from the folder that a `cd` leads to as well; all else counts from where the call
  // starts.
  std::string locate(Access access, const std::string& name) {
    for (const auto* folder : {&start_, &cwd_}) {
      if (check_.denied || (folder == &cwd_ && cwd_ == start_)) break;
      const std::string path = resolve(name, *folder);
      if (const auto* rule = policy_.path_rule(Decision::deny, access, path))
        check_.denied = {Decision::deny, Ground::rule, {rule}, path};
    }
    if (name.contains("/..") && js_search(R"((^|/)(?!\.\.?/)[^/]+/+\.\.(/|$))", name))
      unsettle(Ground::not_understood, name);
    return resolve(name, start_);
  }

  bool is_allowed(Access access, const std::string& path) {
    const auto* rule = policy_.path_rule(Decision::allow, access, path);
    if (rule != nullptr) check_.allowed_by.push_back(rule);
    return rule != nullptr;
  }

  void read(const std::string& name) {
    const std::string path = locate(Access::read, name);
    if (!policy_.is_in_working_folder(path) && !is_allowed(Access::read, path))
      unsettle(Ground::outside_folders, path);
  }

  // A program's operand needs only to lie in a working folder; a redirection needs leave to edit too.
  void write(const std::string& name, bool redirected) {
    const std::string path = locate(Access::write, name);
    writes_ = true;
    if (policy_.is_protected(path) && !check_.protected_path)
      check_.protected_path = {.ground = Ground::protected_path, .part = path};
    const bool inside = policy_.is_in_working_folder(path);
    if (inside && (!redirected || policy_.accepts_edits())) return;
    if (!is_allowed(Access::write, path))
      unsettle(inside ? Ground::unmatched : Ground::outside_folders, path);
  }

  void visit(const shell::Redirection& redirection, const std::string& target) {
    if (redirection.operation.starts_with("<<") || target == "/dev/null") return;
    if (redirection.operation.ends_with('&') && parse_number<int>(target)) return;
    if (redirection.operation == "<") {
      read(target);
    } else {
      write(target, true);
      if (target.starts_with('~')) unsettle(Ground::not_understood, target);
    }
    if (has_glob(target)) unsettle(Ground::not_understood, target);
  }

  const Policy& policy_;
  std::string start_, cwd_;
  std::size_t moves_ = 0;
  bool runs_git_ = false, writes_ = false;
  PathCheck check_;
};

bool is_critical_folder(std::string name, const SettingsFolders& folders) {
  if (js_search(R"(^"?\$\{?(?!HOME\b)\w+\}?"?/\*?$)", name)) return true;
  if (name.starts_with("$HOME")) name.replace(0, 5, "~");
  if (name == "*" || name.ends_with("/*")) name.back() = '.';
  const std::filesystem::path path = absolute_tool_path(name + "/.", folders.home, folders.project);
  return path.parent_path() == "/" || path == folders.home || is_within(folders.project, path);
}

}  // namespace

PathCheck check_paths(const Policy& policy, const CommandParts& command) {
  PathWalk walk(policy);
  for (const auto& part : command.parts) walk.visit(part);
  return walk.finish();
}

std::optional<Permission> find_dangerous_removal(const Policy& policy, const CommandParts& command) {
  const auto& folders = policy.session().folders;
  for (const auto& part : command.parts) {
    const Strings words = part.inside(wrappers_before_paths());
    if (words.size() < 2) continue;
    const auto program = base_name(words.front());
    if (program == "rm" || program == "rmdir") {
      for (const auto& name : operands_of(words)) {
        if (!name.empty() && is_critical_folder(name, folders))
          return Permission{.ground = Ground::dangerous_removal, .part = name};
      }
    } else if (const auto script = part.shell_script()) {
      if (auto found = find_dangerous_removal(policy, CommandParts(*script, folders.home))) return found;
    }
  }
  return std::nullopt;
}

}  // namespace guardfuzz::permissions
