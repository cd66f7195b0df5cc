#pragma once

#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz {

// Makes the scratch project a git repository, with no need for git: a history on `main` and `feature`, a
// remote, an index, work that is staged, unstaged and untracked, and a second worktree, ~/project-main.
// The branch is the one that the fixture ".git/HEAD" names; if that is `main`, the other worktree has
// `feature`. Fixtures that are there already stay.
void add_repository(Fixtures& fixtures);

}  // namespace guardfuzz
