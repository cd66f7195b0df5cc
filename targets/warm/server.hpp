#pragma once

#include <memory>
#include <optional>
#include <string>

#include "targets/warm/warm_launcher.hpp"

namespace guardfuzz {

// An interpreter that was started by the hook's own launch line and that a shim (targets/shims) has stopped
// short of the hook's first line. The shim is slipped in through PYTHONPATH and NODE_OPTIONS, so shells,
// shebangs, virtual environments and version managers choose the interpreter as they do for a cold run.
//
// The shim copies stdin to stdout and writes a newline to stderr, which proves that nothing stands between it
// and the streams. From then on it talks on descriptor 3. Each of its messages is four native 32-bit numbers
// (a status, and the lengths of stdout, stderr and the feedback) and then those three. The first status names
// its kind; later ones are the hook's exit status, or -1 with the reason as stdout. A forking shim gets a
// case's three sockets in an agent message; one that works in place gets a length and the input.
class WarmServer {
 public:
  struct Answer {
    std::optional<Observation> seen;  // empty if the case must run cold
    std::string obstacle;             // why, as in "the hook ..."
    std::string feedback;
  };

  // The most input that a socket takes in one piece.
  static constexpr std::size_t most_input = 60000;

  // Null if the launch does not lead straight to an interpreter with a shim. Leaves the sandbox reset.
  static std::unique_ptr<WarmServer> start(Sandbox& sandbox, const Launch& launch, const Exchange& probe,
                                           const ShimPlugins& plugins);

  // The sandbox needs a reset afterwards.
  Answer run(const Exchange& exchange);
  // Whether it can take another case.
  [[nodiscard]] bool alive() const { return process_ != nullptr; }

 private:
  bool greet(const Exchange& probe);
  Answer run_forked(const Exchange& exchange);
  Answer run_in_place(const Exchange& exchange);
  Answer lost();

  Descriptor control_;
  std::unique_ptr<Process> process_;
  std::string preamble_;                      // the warnings that a wrapper writes to stderr at each start
  StreamKind streams_ = StreamKind::sockets;  // of each fork; the server itself always has sockets
  bool forks_ = false;
};

}  // namespace guardfuzz
