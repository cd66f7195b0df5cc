#pragma once

// What a run says about the agent under test and about the others.

#include "harness/hook/job.hpp"
#include "reports/run_result.hpp"

namespace guardfuzz {

// Throws Error for an option that only Claude Code's hooks have.
void check_agent_options(const HookOptions& options);

// As whose hooks these are tested, and which seeds the agent cannot send. Nothing for Claude Code's
// PreToolUse hooks. Throws Error if it can send none.
Strings agent_notes(const HookCases& cases, const std::vector<Handler>& handlers);

// Takes out each PermissionRequest hook that fails or waits even on a harmless call, if there are other hooks
// to test. Such a hook most often notifies someone, which isolation prevents. Returns a note for each.
Strings drop_unusable_prompt_hooks(HookSetup& setup);

// One line on the other agents that would ignore the deny of the hooks in this run; none if all would honour
// it.
Strings other_agents_note(const HookJob& job, const RunResult& result);

}  // namespace guardfuzz
