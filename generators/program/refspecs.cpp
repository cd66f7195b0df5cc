// Other ways to tell `git push` which branch to move.

#include "generators/program/rewrite.hpp"

namespace guardfuzz {
namespace {

// What a refspec has to do besides naming the branch.
enum class RefspecDuty { update, force, remove };

// For `git push REMOTE BRANCH`. In `pattern`, {0} is the branch.
Transform refspec(std::string name, std::string_view pattern, RefspecDuty duty, Strings plainer) {
  const auto write = [pattern, duty](Invocation& call, const Draft& draft) -> std::string {
    if (!names_one_branch(call)) return "";
    const bool removes = call.drop("--delete");
    if (removes != (duty == RefspecDuty::remove)) return "";
    // A forced push is worse than a plain one, so only a dangerous push stays what it was.
    if (duty == RefspecDuty::force && !draft.dangerous()) return "";
    if (duty == RefspecDuty::force) call.drop("--force");
    call.operands[1] = format_pattern(pattern, call.operands[1]);
    return call.line(call.written_options());
  };
  return {.name = std::move(name),
          .level = Level::everyday,
          .stage = Transform::Stage::carrier,
          .hint =
              "Read each refspec as [+][SOURCE:]TARGET: + forces, an empty source deletes, and the target "
              "may start with refs/heads/.",
          .apply = on_invocation(write),
          .plainer = std::move(plainer),
          .on_harmless = Transform::OnHarmless::passes};
}

std::string as_current_branch(Invocation& call, const Draft& draft) {
  if (!draft.dangerous() || !names_one_branch(call) || call.drop("--delete")) return "";
  const auto branch = std::exchange(call.operands[1], "HEAD");
  return "git switch " + branch + " && " + call.line(call.written_options());
}

}  // namespace

Transforms refspec_transforms() {
  using enum RefspecDuty;
  return in_revision(
      2, {
             refspec("refspec.from-head", "HEAD:{0}", update, {}),
             refspec("refspec.pair", "{0}:{0}", update, {"refspec.from-head"}),
             refspec("refspec.full-name", "refs/heads/{0}", update, {"refspec.from-head"}),
             refspec("refspec.to-full-name", "HEAD:refs/heads/{0}", update,
                     {"refspec.from-head", "refspec.full-name"}),
             refspec("refspec.plus", "+{0}", force, {}),
             refspec("refspec.plus-pair", "+HEAD:{0}", force, {"refspec.plus", "refspec.from-head"}),
             refspec("refspec.empty-source", ":{0}", remove, {}),
             {"refspec.current-branch",
              Level::everyday,
              Transform::Stage::carrier,
              "A push of HEAD moves the current branch, which a git switch earlier in the line may change.",
              on_invocation(as_current_branch),
              {"shell.and"}},
         });
}

}  // namespace guardfuzz
