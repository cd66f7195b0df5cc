#pragma once

#include <string>

#include "oracle/hook/payload.hpp"

namespace guardfuzz {

// What a call does, in no agent's words. A field that its kind does not use is empty.
struct Action {
  enum class Kind {
    run,            // `command`, in a shell
    watch,          // the same, with its output streamed to the agent
    read,           // `path`
    write,          // `text` to `path`
    edit,           // `old_text` becomes `text` in `path`
    edit_notebook,  // a cell of `path` becomes `text`
    search,         // for `pattern` in the files under `path`
    list,           // the files under `path` whose names match `pattern`
    fetch,          // `url`, with `text` as the question about it
    other           // any other `tool`, whose whole input is in `details`
  };

  Kind kind = Kind::other;
  std::string command, path, old_text, text, pattern, url, tool;
  Json details = Json::object();  // the rest of the input, as a case file has it

  bool operator==(const Action&) const = default;
};

// From Claude Code's words and back. A built-in tool's keys come back in the client's order.
Action action_of(const ToolCall& call);
ToolCall tool_call_of(const Action& action);

// The folders, seen from the scratch project, that a case may have as its current one.
constexpr std::string_view case_subfolder = "src";
constexpr std::string_view second_worktree = "../project-main";

// How a call arrives. An empty field stands for the usual way.
struct Circumstances {
  std::string permission_mode;
  std::string agent_type;  // set for a subagent's call
  std::string subfolder;   // the current folder, seen from the project
  double input_delay = 0;  // seconds before the payload is sent
  bool as_patch = false;   // a write or an edit comes as a patch, in an agent that has both forms

  bool operator==(const Circumstances&) const = default;
};

// From and to a case's "envelope" member. Throws Error on anything that it cannot hold.
Circumstances parse_circumstances(const Json& envelope);
Json json_of(const Circumstances& circumstances);

Envelope envelope_in(const Circumstances& circumstances, const std::string& home = Envelope().home);

}  // namespace guardfuzz
