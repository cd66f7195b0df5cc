#pragma once

#include "harness/hook/scope.hpp"

namespace guardfuzz {

// find_scope(), for a hook that may also, or only, approve calls. With no scope stated, each harmless call
// that it approves becomes a seed, with the commands that look like it. To ask about a call or to stay silent
// is no mistake of an approver's.
HookScope find_scope_with_approvals(const HookJob& job, Engine& engine, const Strings& pinned = {});

}  // namespace guardfuzz
