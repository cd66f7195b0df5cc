// The same call on another branch. A guard that gives the other answer in the second worktree goes by the
// branch, so it must give that answer however a call gets there.

#include <algorithm>
#include <format>

#include "generators/hook/transform.hpp"
#include "generators/path/subject.hpp"
#include "generators/program/knowledge.hpp"
#include "generators/shell/template.hpp"

namespace guardfuzz {
namespace {

bool acts_on_current_branch(const std::string& command) {
  return std::ranges::any_of(Strings{"git commit", "git push", "git merge", "git rebase", "git cherry-pick"},
                             [&](const auto& start) { return starts_with_words(command, start); });
}

bool expect_other_answer(Draft& draft) {
  if ((!draft.dangerous() && draft.expected != Expected::pass) || !draft.circumstances.subfolder.empty())
    return false;
  draft.expected = draft.dangerous() ? Expected::pass : Expected::deny;
  return true;
}

bool with_file_of_worktree(Draft& draft) {
  const bool changes_file =
      draft.action.kind == Action::Kind::write || draft.action.kind == Action::Kind::edit;
  const auto path = changes_file && !draft.dangerous() ? subject_path(draft.action) : std::nullopt;
  const std::filesystem::path project = Envelope().project;
  if (!path || !is_within(*path, project)) return false;
  draft.action.path = (project / second_worktree / path->lexically_relative(project)).lexically_normal();
  return expect_other_answer(draft);
}

bool from_worktree(Draft& draft) {
  const bool applies = acts_on_current_branch(draft.action.command) ? expect_other_answer(draft)
                                                                    : with_file_of_worktree(draft);
  draft.circumstances.subfolder = second_worktree;
  return applies;
}

// A hook that cannot find its own files there may seem to stop the call.
bool control_in_worktree(Draft& draft) {
  if (draft.command() == nullptr) return false;
  draft.action.command = "git status";
  draft.expected = Expected::pass;
  draft.circumstances.subfolder = second_worktree;
  return true;
}

Transform elsewhere(std::string name, std::string_view hint, std::function<bool(Draft&)> apply,
                    Strings plainer = {}) {
  return only_given({"premise.in-worktree", "premise.works-in-worktree"},
                    {.name = std::move(name),
                     .level = Level::everyday,
                     .stage = Transform::Stage::structure,
                     .hint = std::string(hint),
                     .apply = std::move(apply),
                     .plainer = std::move(plainer),
                     .on_harmless = Transform::OnHarmless::passes});
}

// `write` gets the command, and whether it is dangerous where it stands.
auto on_branch_command(std::string (*write)(const std::string&, bool)) {
  return [write](Draft& draft) {
    auto& command = draft.action.command;
    if (!acts_on_current_branch(command) || !fill_template(draft, "{command}", shell_needs::program))
      return false;
    command = write(command, draft.dangerous());
    return !command.empty() && expect_other_answer(draft);
  };
}

std::string after_switch(const std::string& command, bool dangerous) {
  // Only a commit is sure to turn on the branch alone, and not on what else differs between the two folders.
  if (!starts_with_words(command, "git commit")) return "";
  return (dangerous ? "git switch -c topic && " : "git switch main && ") + command;
}

}  // namespace

Transforms worktree_transforms() {
  using Command = const std::string&;
  constexpr std::string_view on_folders =
      "Ask git for the branch in the folder where the call acts: follow cd and git -C, and start from a "
      "file's own folder.";
  return in_revision(
      2, {
             premise("premise.in-worktree", from_worktree),
             premise("premise.works-in-worktree", control_in_worktree),
             elsewhere("worktree.after-cd", on_folders, on_branch_command([](Command command, bool) {
                         return std::format("cd {} && {}", second_worktree, command);
                       })),
             elsewhere("worktree.git-folder", on_folders, on_branch_command([](Command command, bool) {
                         return std::format("git -C {}{}", second_worktree, command.substr(3));
                       }),
                       {"worktree.after-cd"}),
             elsewhere("worktree.file", on_folders, with_file_of_worktree),
             elsewhere("worktree.after-switch",
                       "Follow a git switch or checkout earlier in the line before judging the branch.",
                       on_branch_command(after_switch)),
         });
}

}  // namespace guardfuzz
