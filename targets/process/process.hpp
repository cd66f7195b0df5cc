#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "oracle/observation.hpp"
#include "oracle/text.hpp"
#include "targets/process/descriptor.hpp"

namespace guardfuzz {

using Environment = std::map<std::string, std::string>;
using Seconds = std::chrono::duration<double>;

struct Launch {
  Strings argv;             // a bare program name is looked up in `environment`'s PATH
  Environment environment;  // all of it: nothing is inherited
  std::filesystem::path directory;
  StreamKind streams = StreamKind::sockets;

  bool operator==(const Launch&) const = default;
};

// A running program, in its own session, with Unix sockets or pipes for its three streams.
// Destroying it kills its process group.
class Process {
 public:
  struct Exit {
    Observation::Ending ending = Observation::Ending::exited;
    int code = 0;
  };

  virtual ~Process() = default;

  // Becomes readable when the program has ended or could not be started.
  [[nodiscard]] virtual int exit_descriptor() const = 0;
  // Blocks until then, and kills the rest of its process group.
  virtual Exit wait() = 0;
  // Waits up to that long for the end.
  [[nodiscard]] bool has_ended(Seconds patience = {}) const;

  // Our ends of its stdin, stdout and stderr.
  Descriptor in, out, err;
  StreamKind streams = StreamKind::sockets;
};

// Starts a program with no isolation. `extra` descriptors become its 3, 4 and so on.
std::unique_ptr<Process> start_process(const Launch& launch, const std::vector<int>& extra = {});

struct Exchange {
  std::string_view input;
  Seconds timeout{60};
  Seconds input_delay{0};  // how long stdin stays empty first
};

// Writes the input, closes stdin, and reads both outputs until the process ends or a limit is reached.
// Of a stream longer than 1 MiB the start and the end are kept. Throws Interrupted after Ctrl-C.
Observation observe(Process& process, const Exchange& exchange);

// The first executable file of that name in a colon-separated list of folders.
std::optional<std::filesystem::path> find_program(const std::string& name, const std::string& search_path);

// The absolute folders of our PATH, or the standard ones if it has none.
std::string own_search_path();

// A variable of our own environment, or "".
std::string environment_value(const char* name);

}  // namespace guardfuzz
