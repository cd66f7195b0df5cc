#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>

#include "oracle/error.hpp"
#include "oracle/settings/file.hpp"
#include "targets/client/mock_api.hpp"
#include "targets/client/program.hpp"

namespace guardfuzz {

struct ClientSetup {
  SandboxSpec sandbox;                    // it must be isolated, with a network of its own
  std::map<Scope, std::string> settings;  // each scope's file
  std::string permission_mode = "default";
  Strings arguments;
  Environment environment;
  fs::path directory;  // the scratch project if empty
  // The client and all that it starts can write only in the folders of its own state. See as_writer().
  bool read_only = false;
  // Otherwise nobody is asked, and a call that needs approval is refused once its PermissionRequest hooks are
  // done.
  bool answers_prompts = true;

  // Makes every call to these tools wait for a prompt, even if a hook allows it. The rule is alone in the
  // managed scope, which is read-only and which no fault in another file can discard.
  void hold_calls_to(const Strings& tools);
  // Adds MCP servers of these names, each with these tools, which do nothing.
  void offer_mcp_tools(const Strings& servers, const Strings& tools);
};

// The start of a command line that runs a hook of a read-only client with the sandbox's throw-away writes.
Strings as_writer();

struct ModelCall {
  std::string tool_name;
  std::string input;       // JSON text
  std::string agent_type;  // if set, a subagent of this type makes the call
  bool approve = false;    // the answer to the tool's prompt; any other prompt is refused
};

// What the client did with one call.
struct ClientTurn {
  std::string id;
  Json prompt;  // the permission request, or null
  Json hook_events = Json::array();
  bool hook_started = false;
  Json tool_result;  // null if there was none
  bool deferred = false;

  bool turn_ended = false;  // the model was not asked again

  [[nodiscard]] bool ran() const;
  [[nodiscard]] std::string result_text() const;
};

// The client ended instead of answering.
struct ClientEnded : Error {
  using Error::Error;
};

// One `claude -p` process in a sandbox of its own: a scratch home, a dummy key, and no network but a mock
// API.
class ClientSession {
 public:
  ClientSession(const ClientProgram& program, const ClientSetup& setup);

  // Has the model make the call, and waits for the end of the turn. It does not use sandbox().
  ClientTurn call(const ModelCall& call, Seconds limit = Seconds(120));

  // Do not reset() it: that ends the client.
  Sandbox& sandbox() { return sandbox_; }
  // Runs a command of ours in the scratch project, and returns its output.
  std::string shell(const std::string& command);
  // How often the client has asked about a host. May be read during call().
  [[nodiscard]] std::size_t host_prompts() const { return host_prompts_; }

 private:
  void send(const Json& message);
  Json next_event(std::chrono::steady_clock::time_point deadline);
  void answer_prompt(const Json& event, const ModelCall& call, ClientTurn& turn);

  Sandbox sandbox_;
  MockApi api_;
  std::unique_ptr<Process> process_;
  std::string unread_, errors_;
  std::size_t calls_ = 0;
  std::atomic<std::size_t> host_prompts_ = 0;
};

}  // namespace guardfuzz
