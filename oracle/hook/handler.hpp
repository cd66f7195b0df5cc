#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oracle/hook/payload.hpp"
#include "oracle/json.hpp"
#include "oracle/place.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {

class Protocol;
const Protocol& claude_pre_tool_use();

// One handler, with its group's matcher. The defaults are a plain PreToolUse command hook of Claude Code for
// every tool.
struct Handler {
  using Variables = std::map<std::string, std::string>;

  std::string type = "command";  // or "http", "prompt", "agent", "mcp_tool"
  std::string command;
  std::optional<Strings> args;  // present for exec form
  std::string shell;            // "", "bash" or "powershell"
  std::string url;
  std::vector<std::pair<std::string, std::string>> headers;
  Strings allowed_env_vars;
  double timeout = 600;  // seconds
  bool async = false;
  bool block_on_failure = false;  // "onFailure": "block"
  std::string condition;          // "if"
  std::string matcher;
  const Protocol* protocol = &claude_pre_tool_use();
  Variables environment;  // its own, in the agents that allow it
  std::string directory;  // likewise; from the project

  std::string pointer;                      // where read_hooks() found it
  SourcePlace source;                       // for the caller to fill in
  std::string plugin_root;                  // likewise, for a plugin's handler
  ClientVersion client = measured_version;  // likewise, the release that reads its replies

  // The rest is Claude Code's. CLAUDE_PROJECT_DIR and, for a plugin, CLAUDE_PLUGIN_ROOT and
  // CLAUDE_PLUGIN_DATA.
  [[nodiscard]] Variables path_variables(const Envelope& envelope) const;
  // What the client executes: `/bin/sh -c COMMAND`, or the exec form with ${NAME} path variables replaced.
  [[nodiscard]] Strings argv(const Variables& paths) const;
  // `headers` with $NAME and ${NAME} replaced: by its value if allowedEnvVars lists it, else by nothing.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> request_headers(
      const Variables& available) const;
};

struct HookProblem {
  enum class Kind { invalid, unknown_event, unknown_key, dead_matcher, dead_condition };

  std::string pointer;  // from the top of the file: "/hooks/PreToolUse/0/hooks/1/timeout"
  std::string message;  // one sentence
  // The client drops a whole user, project or local file for it. Otherwise only this part is without effect.
  bool discards_file = false;
  Kind kind = Kind::invalid;
  int revision = 1;     // of the catalogue that brought the check
  std::string subject;  // for lint's ids: an example of a valid value, if there is one
};

struct HookConfiguration {
  std::vector<Handler> handlers;  // the valid ones that decide on calls, even if the file is discarded
  std::vector<HookProblem> problems;

  [[nodiscard]] bool discards_file() const;
};

// Reads the value of the "hooks" key of a settings file or of a plugin's hooks.json.
HookConfiguration read_hooks(const Json& hooks);

// The "hooks" value that read_hooks() turns into these handlers.
Json hooks_json(const std::vector<Handler>& handlers);

struct Firing {
  Handler handler;
  ToolCall call;  // as this handler is shown it: a Monitor call reaches a Bash matcher as a Bash call
};

// The handlers that the client runs for a call that as_sent() returned: those whose matcher and `if` accept
// it, identical ones collapsed. List them from the lowest scope (user) to the highest. Those that answer
// prompts come last.
std::vector<Firing> firing_handlers(const std::vector<Handler>& handlers, const ToolCall& call,
                                    const Envelope& envelope);

// Whether a matcher accepts that tool under its own name or a former one.
bool matcher_accepts(const std::string& matcher, const std::string& tool_name);
// Whether an `if` rule accepts the call.
bool condition_accepts(const std::string& condition, const ToolCall& call, const Envelope& envelope);

}  // namespace guardfuzz
