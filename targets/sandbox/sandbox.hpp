#pragma once

#include <format>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "oracle/error.hpp"
#include "targets/files.hpp"
#include "targets/process/process.hpp"

namespace guardfuzz {

class PathLog;
class Streams;

// File contents by path. A relative path is in the scratch project and "~/x" is in the scratch home.
// A path that ends in "/" is a folder, and content that starts with "#!" is executable.
using Fixtures = std::map<std::string, std::string>;

struct SandboxSpec {
  bool isolated = true;
  Fixtures fixtures;
  // Host files and folders to show although they lie in a hidden place; see sandbox/installation.hpp.
  std::vector<fs::path> exposed;
  // Symbolic links to make, from a path written as in Fixtures to a host path.
  std::map<std::string, fs::path> links;

  // Folders that reset() leaves as they are, each with the host folder that it starts from, if any. Writes
  // never reach the host.
  std::map<fs::path, fs::path> caches;
  // For every launch.
  Environment variables;

  // IPv4 and IPv6 addresses to give the sandbox's own loopback interface.
  Strings addresses;
  // Read-only files by absolute path, such as /etc/hosts. Only when isolated.
  std::map<std::string, std::string> system_files;
  // Host files that each process finds with other content, or missing. Only when isolated.
  std::map<fs::path, std::optional<std::string>> replaced;
  // If set, it gets the paths that each process uses.
  std::shared_ptr<PathLog> path_log;
};

struct IsolationError : Error {
  IsolationError(std::string_view cause, std::string_view fix)
      : Error(
            "cannot isolate the guard: {}\n{}\nOr pass --no-isolation to run it with your own access to "
            "files and the network.",
            cause, fix),
        obstacle(std::format("{}\n{}", cause, fix)) {}

  std::string obstacle;  // the cause and its fix
};

// Throws IsolationError if it is not on the PATH.
std::string bubblewrap_program();

// One worker's place to run a guard: a scratch home and project and, when isolated, a bubblewrap with only a
// loopback network, the real home and Unix sockets hidden, and throw-away writes. One thread at a time.
// Nothing outlives it, even if this process is killed.
class Sandbox {
 public:
  // Throws IsolationError if isolation is not available.
  explicit Sandbox(const SandboxSpec& spec);
  ~Sandbox();

  [[nodiscard]] const fs::path& home() const;  // /home/user when isolated
  [[nodiscard]] fs::path project() const { return home() / "project"; }

  // `argv` in the scratch project, with HOME, PATH and the few other variables that any program needs.
  [[nodiscard]] Launch launch(Strings argv) const;

  // A `lasting` process and its descendants survive reset(). The process must not outlive the sandbox.
  std::unique_ptr<Process> start(const Launch& launch, bool lasting = false,
                                 const std::vector<int>& extra = {});

  // Adds files until the next reset().
  void put(const Fixtures& files);

  // Kills what earlier processes left running and undoes all writes.
  void reset();

  // The reset() between two cases, which is left out while the state is kept.
  void finish_case();
  void keep_state(bool keep) { keeps_state_ = keep; }

  // start(), observe() and finish_case().
  Observation run(const Launch& launch, const Exchange& exchange);

  // A new socket in the sandbox's network, to reach a server inside or to serve a client there, on any port.
  Descriptor open_socket(int family, int type);

 private:
  struct State;

  std::unique_ptr<Process> start_with(Streams streams, const Launch& launch, bool lasting,
                                      const std::vector<int>& extra);

  std::unique_ptr<State> state_;
  bool keeps_state_ = false;
};

// A sandbox runs a copy of the current program as its supervisor. Every main() that makes a Sandbox calls
// this first; it does not return in that copy.
void serve_if_sandbox_agent(int argc, char** argv);

}  // namespace guardfuzz
