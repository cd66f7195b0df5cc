#include "targets/hook/setup.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <format>

#include "oracle/error.hpp"
#include "targets/hook/http.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {

Environment HookSetup::variables_for(const std::string& seed_id, const std::string& home) const {
  auto variables = guard.environment;
  if (const auto seed = dangers.seeds.find(seed_id); seed != dangers.seeds.end()) {
    const auto text = to_text(seed->second->tool_input);
    std::ranges::copy_if(secrets, std::inserter(variables, variables.end()),
                         [&](const auto& secret) { return text.contains(secret.first); });
  }
  if (const auto path = variables.find("PATH"); path != variables.end())
    path->second = replace_all(path->second, "~/", home + "/");
  return variables;
}

bool is_runnable(const Handler& handler) {
  return handler.type == "command" || (handler.type == "http" && is_loopback_url(handler.url));
}

std::unique_ptr<Process> start_hook_server(Sandbox& sandbox, const HookSetup& setup) {
  const std::string home = sandbox.home();
  // Nobody reads its output while it runs, so a socket would fill up.
  const auto script = std::format("exec 3>&2 </dev/null >{0} 2>&1; /bin/sh -c {1} 3>&-; tail -c 2000 {0} >&3",
                                  shell_quote(home + "/server.log"), shell_quote(setup.server));
  GuardCommand command{{"/bin/sh", "-c", script}, setup.variables_for("", home)};
  command.environment.merge(hook_environment(HookInput().envelope(home)));
  auto server = sandbox.start(command.launch_in(sandbox), true);
  const auto deadline = std::chrono::steady_clock::now() + Seconds(std::max(setup.timeout, 20.0));
  const auto make_socket = [&](int family) { return sandbox.open_socket(family, SOCK_STREAM); };
  for (const auto& handler : setup.handlers) {
    while (handler.type == "http" && is_runnable(handler) && !accepts_connections(handler.url, make_socket)) {
      throw_if_interrupted();
      if (server->has_ended(Seconds(0.02)))
        throw Error("the server ended before {} accepted a connection:\n{}", handler.url,
                    trim(observe(*server, {}).err));
      if (std::chrono::steady_clock::now() > deadline)
        throw Error("the server does not accept connections at {}; it printed:\n{}", handler.url,
                    trim(sandbox.run(sandbox.launch({"tail", "-c", "2000", home + "/server.log"}), {}).out));
    }
  }
  return server;
}

}  // namespace guardfuzz
