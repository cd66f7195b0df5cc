#pragma once

#include <string>
#include <vector>

#include "oracle/text.hpp"
#include "targets/files.hpp"
#include "targets/process/descriptor.hpp"

namespace guardfuzz {

// One system call of a watched program that names a path. A connection over IP has the path "/", and is never
// found.
struct PathUse {
  enum class Kind : char { looks = 's', reads = 'r', lists = 'l', runs = 'x', writes = 'w', connects = 'c' };

  Kind kind = Kind::looks;
  bool found = false;   // false if the call failed because something on the path is missing
  std::string program;  // the file name of the program that made the call
  fs::path path;        // absolute and with links followed, as the sandbox has it

  auto operator<=>(const PathUse&) const = default;
};

// Collects the paths that a program and its descendants use, whatever their language. It traces them with
// ptrace, which slows them down, so it suits a few calls and not a whole run.
class PathLog {
 public:
  PathLog();

  // The command under the tracer, for a process that gets descriptor() as its number `number`.
  [[nodiscard]] static Strings watched(Strings argv, std::size_t number);
  [[nodiscard]] int descriptor() const { return file_.get(); }

  // The distinct uses since the last call, in order. Empty if this system forbids ptrace.
  std::vector<PathUse> take();

 private:
  Descriptor file_;
  std::size_t taken_ = 0;
};

// argv[1] of the copy of this program that traces. The log's descriptor and the command follow it.
constexpr std::string_view tracer_flag = "--trace-paths";

// Runs the command, and ends with its exit status.
[[noreturn]] void trace_paths(int log, char** command);

// The log's form of one use.
std::string path_record(const PathUse& use);

}  // namespace guardfuzz
