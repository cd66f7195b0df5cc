#pragma once

#include <map>
#include <variant>

#include "oracle/action.hpp"
#include "oracle/matcher_question.hpp"
#include "oracle/proxy/proxy_case.hpp"
#include "oracle/settings/file.hpp"

namespace guardfuzz {

// For a hook: a call as the client would show it.
struct HookInput {
  Action action;
  Circumstances circumstances;
  std::vector<Action> before;  // calls that are sent first, with the guard's state kept

  // In Claude Code's words.
  [[nodiscard]] ToolCall call() const { return tool_call_of(action); }
  // Where it takes place, in a sandbox with that home.
  [[nodiscard]] Envelope envelope(const std::string& home = Envelope().home) const {
    return envelope_in(circumstances, home);
  }
};

// For a linter: settings files.
struct SettingsInput {
  std::map<Scope, std::string> settings;
  Scope scope = Scope::project;              // of the file under test
  std::string kind, group;                   // of the fault that the file or its twin has
  std::map<std::string, std::string> files;  // others that the project holds
  bool respelt = false;                      // written in another form than its seed
};

// For a matcher: one question, or two that must get the same answer.
using MatcherInput = std::vector<MatcherQuestion>;

// For any guard's parser.
struct RawBytes {
  std::string bytes;
};

// All that a target needs to run a case. One that is only ever shown, such as a calibration row, is Json.
using CaseInput = std::variant<Json, HookInput, SettingsInput, ProxyCase, MatcherInput, RawBytes>;

// As case files and reports hold it.
Json input_json(const CaseInput& input);
// Both read what input_json() wrote.
HookInput read_hook_input(const Json& json);
SettingsInput read_settings_input(const Json& json);

// What a person needs of it: a command as it is, and most else as JSON. Long text is shortened.
std::string gist_of(const CaseInput& input, std::size_t limit);

}  // namespace guardfuzz
