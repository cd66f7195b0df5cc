#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/place.hpp"
#include "oracle/protocol.hpp"
#include "oracle/settings/file.hpp"

namespace guardfuzz {

// What an agent makes of its hook files.
struct AgentHooks {
  // A file or handler that the client does not load, or does not run as it is written.
  struct Problem {
    std::string cause;  // stable, such as "settings.hooks-off"
    SourcePlace place;
    std::string detail, hint;
  };

  std::vector<Handler> handlers;  // in the order in which they run
  std::vector<Problem> problems;
};

// A file in which an agent looks for hooks or, with a final "/", a folder of JSON files. A project's path is
// relative to the project, and a user's to the agent's folder.
struct HookFilePlace {
  Scope scope = Scope::project;
  std::string_view path;
};

// How to run an agent's real client without a terminal, with every tool approved, against a mock model at
// `api`.
struct ClientRecipe {
  using Files = std::map<std::string, std::string>;  // by path, from the project or from "~/"

  struct Start {
    Strings arguments;
    Handler::Variables environment;
    Files files;
  };

  std::string_view version_pattern;  // its first group is the version in what --version prints
  std::string_view usual_model;
  std::string_view model_endpoint;  // part of the URL of each request for a turn
  Start (*start)(const std::string& api, const std::string& model,
                 const std::map<std::string, std::string>& mcp_urls);
  Files (*hook_files)(const std::vector<Handler>& handlers);
  // A model's call is {"name", "input"} and whatever else the API needs.
  Json (*shell_call)(const std::string& command);
  // The server-sent events of a turn that makes the call or, if that is null, ends the conversation.
  std::vector<Json> (*turn)(const Json& call, const std::string& id);
};

// A coding agent that has hooks.
struct Agent {
  std::string_view name;                   // as --agent takes it
  std::string_view version;                // the release that was measured
  std::vector<const Protocol*> protocols;  // the usual one first
  std::string_view user_folder;            // below the home
  std::string_view home_variable;          // stands in for the home when the user's folder is looked for
  std::string_view user_folder_variable;   // names that folder itself
  std::vector<HookFilePlace> places;
  // Claude Code has neither of these: its hooks are part of its Settings, and its client is driven turn by
  // turn. The loader throws Error only past our own limits of size and nesting.
  AgentHooks (*load)(const std::vector<SettingsSource>& files) = nullptr;
  const ClientRecipe* recipe = nullptr;

  [[nodiscard]] const Protocol& usual() const { return *protocols.front(); }
  [[nodiscard]] std::string_view title() const { return usual().traits.client; }
  // Its protocol for an event. "PreToolUse" also names the usual one. Throws an Error that lists the events.
  [[nodiscard]] const Protocol& protocol_for(std::string_view event) const;
};

// Claude Code is the first.
const std::vector<const Agent*>& all_agents();
const Agent& claude_code();
const Agent& agent_of(const Protocol& protocol);

}  // namespace guardfuzz
