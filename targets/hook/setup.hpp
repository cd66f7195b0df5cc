#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "oracle/agent.hpp"
#include "oracle/hook/judge.hpp"
#include "targets/sandbox/installation.hpp"
#include "targets/secrets.hpp"

namespace guardfuzz {

// All that is needed to put a case to the user's hooks.
struct HookSetup {
  GuardCommand guard;  // the environment and the sandbox; the handlers hold the commands
  std::vector<Handler> handlers;
  std::optional<Fault> not_loaded;  // why there is no handler
  std::string server;               // a shell command that starts the HTTP hooks' server in each sandbox
  double timeout = 5;               // ours; each handler also has its own
  ClientVersion client = measured_version;
  std::vector<const Agent*> agents;  // those that the project is set up for
  Dangers dangers;
  std::map<std::string, ToolCall> harmless;  // a call that every hook passes, by tool
  Environment secrets;                       // made-up variables, each set for the seeds that name it
  std::map<std::string, std::string> links;  // where the fixtures' links lead, both from the scratch home
  SecretMask mask;                           // of the user's real secrets, for all that a hook writes

  // What a hook gets beside the client's own variables, in the cases of that seed.
  [[nodiscard]] Environment variables_for(const std::string& seed_id, const std::string& home) const;
};

// Runs one worker's command hooks.
class HookLauncher {
 public:
  virtual ~HookLauncher() = default;
  // Leaves the sandbox reset.
  virtual Observation run(const Launch& launch, const Exchange& exchange) = 0;
};
using LauncherMaker = std::function<std::unique_ptr<HookLauncher>(Sandbox&)>;

// Whether guardfuzz can run it: a command, or HTTP on loopback.
bool is_runnable(const Handler& handler);

// Starts `setup.server` in the sandbox, and waits until it accepts connections for each HTTP handler. Throws
// Error if it does not.
std::unique_ptr<Process> start_hook_server(Sandbox& sandbox, const HookSetup& setup);

}  // namespace guardfuzz
