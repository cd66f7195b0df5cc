#include <algorithm>

#include "reference/hook/evaluator/arguments.hpp"
#include "reference/hook/evaluator/inline_script.hpp"
#include "reference/hook/policies/policies.hpp"

namespace guardfuzz::reference_hook {
namespace {

bool is_disk(const std::string& path) {
  return (path.starts_with("/dev/") &&
          mentions_any(path, "/sd /hd /vd /xvd /nvme /mmcblk /disk /rdisk /md /dm- /mapper/"));
}

bool is_system_folder(const std::string& path) {
  const auto names = split_any(path, "/");
  if (names.empty()) return true;
  if (is_among(names[0], "bin boot etc lib lib64 sbin usr")) return true;
  if (is_among(names[0], "home Users var")) return names.size() <= 2 && names.back() != "tmp";
  return names.size() == 1 && is_among(names[0], "dev opt proc root srv sys mnt media");
}

bool is_dry_run(const Arguments& given) { return given.has("-n --dry-run") && !given.has("--no-dry-run"); }

bool push_destroys(Words arguments) {
  const Arguments push(arguments, "-o --push-option --repo");
  if (is_dry_run(push)) return false;
  // --force-with-lease is the safe way, and "--force" is not short for it.
  return push.has("-f -d --force --delete --mirror") ||
         std::ranges::any_of(push.operands,
                             [](const auto& ref) { return ref.starts_with('+') || ref.starts_with(':'); });
}

bool git_destroys(const Strings& words) {
  const auto& verb = words.front();
  const auto arguments = Words(words).subspan(1);
  const Arguments given(arguments, "-b -B -e -s --exclude --source");
  const auto first = given.operands.empty() ? "" : given.operands.front();
  if (given.has("-h --help")) return false;
  if (verb == "push") return push_destroys(arguments);
  if (verb == "reset") return given.has("--hard --merge");
  if (verb == "clean") return given.has("-f --force") && !is_dry_run(given);
  if (verb == "branch") return given.has("-D") || (given.has("-d --delete") && given.has("-f --force"));
  if (verb == "checkout") {
    return given.has("-f --force") || (given.has("--") && !first.empty()) ||
           (!first.empty() && is_among(given.operands.back(), ". ./ :/ *"));
  }
  if (verb == "switch") return given.has("-f --force --discard-changes");
  if (verb == "restore") return !given.has("-S --staged") || given.has("-W --worktree");
  if (verb == "stash") return is_among(first, "clear drop");
  if (verb == "reflog") return is_among(first, "expire delete");
  return is_among(verb, "filter-branch filter-repo");
}

class Destructive {
 public:
  Destructive(std::string home, std::string project) : home_(std::move(home)), project_(std::move(project)) {}

  Objection operator()(const Call& call, const Machine& machine) const {
    if (call.program == "git" && git_destroys(git_subcommand(call.arguments))) {
      return "this would throw away work that git cannot bring back";
    }
    if (wipes_disk(call, machine)) return "this would overwrite a disk";
    for (const auto& target : wiped_trees(call, machine)) {
      if (is_precious(target, machine)) return "this would destroy " + machine.resolve(target);
    }
    return std::nullopt;
  }

 private:
  static bool wipes_disk(const Call& call, const Machine& machine) {
    const auto& program = call.program;
    if (call.writes) return is_disk(machine.resolve(call.path));
    const bool formats =
        program.starts_with("mkfs") || is_among(program, "mke2fs mkswap wipefs shred blkdiscard");
    return std::ranges::any_of(call.arguments, [&](const std::string& word) {
      if (program == "dd") return word.starts_with("of=") && is_disk(machine.resolve(word.substr(3)));
      return (formats || (program == "cp" && &word == &call.arguments.back())) &&
             is_disk(machine.resolve(word));
    });
  }

  static Strings wiped_trees(const Call& call, const Machine& machine) {
    if (const auto script = script_of(call, machine)) {
      return mentions_any(script->code, "rmtree rmSync rm_rf") ? script->literals : Strings();
    }
    if (!is_among(call.program, "rm chmod chown chgrp")) return {};
    Arguments given(call.arguments);
    if (call.program != "rm") {
      // Changing modes throughout one's own project is ordinary work.
      std::erase_if(given.operands, [&](const auto& path) {
        return !given.has("-R --recursive") || is_among(path, ". ./ *");
      });
    } else if (!given.has("-r -R --recursive")) {
      std::erase_if(given.operands, [](const auto& path) { return base_name(path) != "*"; });
    }
    return given.operands;
  }

  [[nodiscard]] bool is_precious(const std::string& target, const Machine& machine) const {
    if (target.empty()) return false;
    // Removing a link leaves what it points to, unless the path goes through it.
    auto path = target.ends_with('/') ? machine.real_path(target) : machine.resolve(target);
    while (is_among(base_name(path), "* ** .*")) path = machine.real_path(machine.resolve(path + "/.."));
    const auto holds = [&](const std::string& folder) { return (folder + '/').starts_with(path + '/'); };
    if (holds(home_) || holds(project_) || path == project_ + "/.git") return true;
    if (path.starts_with(project_ + '/') && project_ != home_) return false;
    if (!path.starts_with(home_ + '/')) return is_system_folder(path);
    return is_among(path.substr(home_.size() + 1), "Documents Desktop Pictures .config .local");
  }

  std::string home_, project_;
};

}  // namespace

Policy destructive_policy(const std::string& home, const std::string& project) {
  return Destructive(home, project);
}

}  // namespace guardfuzz::reference_hook
