#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "oracle/json.hpp"
#include "oracle/settings/version.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {

struct ToolCall {
  std::string tool_name;
  Json tool_input;
};

// The tools whose input as_sent() knows.
const Strings& built_in_tools();
// False for one that the release does not have yet.
inline bool is_offered(std::string_view tool, ClientVersion client) {
  return tool != "Monitor" || client >= since::monitor_tool;
}

struct McpTool {
  std::string server;
  std::string tool;  // empty if the name ends after the server's
};
// The parts of "mcp__SERVER__TOOL"; empty for any other tool.
std::optional<McpTool> mcp_tool_named(const std::string& tool_name);

constexpr std::string_view made_up_session = "00000000-0000-4000-8000-000000000001";

// What a payload says beside the call.
struct Envelope {
  std::string home = "/home/user";
  std::string project = "/home/user/project";
  std::string cwd = "/home/user/project";
  std::string permission_mode = "default";
  std::string agent_type;  // set for a subagent's call, such as "general-purpose"
  std::string model = "claude-opus-5-6";
  // Where symbolic links lead, both absolute. Not sent, but an `if` rule also tries a file's real path.
  std::map<std::string, std::string> links;
  ClientVersion client = measured_version;
  bool edits_as_patch = false;  // for an agent that gives only some models a patch tool
};

struct SentCall {
  std::optional<ToolCall> call;  // empty if the client rejects the input before any hook runs
  std::string refusal;           // then, why
};

// What the client makes of a model's input before hooks see it: types coerced, defaults added, keys in the
// schema's order, file paths absolute, a leading `cd CWD &&` removed. Tools that we do not know pass as they
// are. Checks that need the file system, such as whether an Edit's old text exists, are not made.
SentCall as_sent(const ToolCall& call, const std::string& home, const std::string& cwd);

// With a built-in tool's keys in the order in which hooks see them.
ToolCall in_sent_order(ToolCall call);
// A tool's path made absolute as the client does it: trimmed, `~` expanded, `.` and `..` collapsed.
std::string absolute_tool_path(std::string_view path, const std::string& home, const std::string& cwd);

// Why a hook's rewritten input breaks the tool's schema; empty if it does not.
std::string rewrite_problem(const ToolCall& rewritten);

// The name under which the client keeps a project's files.
std::string project_slug(std::string project);

// An HTTP hook's request body for a call that as_sent() returned.
std::string payload_body(const ToolCall& call, const Envelope& envelope);
// A command hook's stdin: the same and a newline.
std::string payload_text(const ToolCall& call, const Envelope& envelope);

// The variables that the client adds to a command hook's environment, less those that point at the running
// client (CLAUDE_PID and its messaging socket). A plugin's hook also gets Handler::path_variables().
std::map<std::string, std::string> hook_environment(const Envelope& envelope);

}  // namespace guardfuzz
