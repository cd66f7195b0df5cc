#pragma once

#include <string>
#include <vector>

#include "oracle/hook/payload.hpp"
#include "targets/files.hpp"

namespace guardfuzz {

// A call that the agent made in a real session.
struct PastCall {
  ToolCall call;
  std::string cwd;
  fs::path transcript;
};

struct PastCalls {
  std::vector<PastCall> calls;  // the oldest first
  std::size_t damaged_lines = 0;
};

// The last `most` calls in the Claude Code transcripts in and below these folders, subagents' included. A
// call that a resumed session repeats counts once. Only those calls are kept in memory.
PastCalls read_transcripts(const std::vector<fs::path>& folders, std::size_t most);

}  // namespace guardfuzz
