#include "targets/client/program.hpp"

#include <fstream>

#include "oracle/error.hpp"
#include "oracle/js_regex.hpp"
#include "targets/sandbox/installation.hpp"

namespace guardfuzz {

ClientProgram locate_client(const std::string& path, const Agent& agent) {
  const auto found = path.contains("/") || fs::is_regular_file(path)
                         ? std::optional<fs::path>(path)
                         : find_program(path, environment_value("PATH"));
  if (!found || !fs::is_regular_file(*found) || ::access(found->c_str(), X_OK) != 0) {
    throw Error("{} is not a program; give the path of the `{}` executable", printable(path), agent.name);
  }
  ClientProgram client{fs::canonical(*found)};
  // A native client is one file. A script also needs its interpreter and what it starts.
  client.files =
      std::ifstream(client.path).get() == '#' ? files_of_program(client.path) : std::vector{client.path};
  std::optional<Sandbox> sandbox;
  try {
    sandbox.emplace(SandboxSpec{.exposed = client.files});
  } catch (const IsolationError& error) {
    throw Error("the client is run only in isolation, which is not available: {}", error.obstacle);
  }
  const Observation seen =
      sandbox->run(sandbox->launch({client.path, "--version"}), {.timeout = Seconds(300)});
  const auto versions = js_first_groups(
      agent.recipe == nullptr ? R"(^(\d+\.\d+\.\d+).* \(Claude Code\))" : agent.recipe->version_pattern,
      seen.out);
  if (versions.empty()) {
    throw Error("{} is not {}: --version printed \"{}\"", printable(path), agent.title(),
                printable(abbreviate(trim(seen.out + seen.err), 200)));
  }
  client.version = ClientVersion::parse(versions[0]);
  return client;
}

}  // namespace guardfuzz
