#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "targets/hook/setup.hpp"

namespace guardfuzz {

// Source text that runs inside the warm interpreters and watches the hook. It is loaded once for each
// interpreter, as a Python module or a CommonJS module, and defines:
//
//   begin()  Called before the hook's first line, in each case.
//   end()    Called after the hook has ended. Returns bytes, or a Buffer: the feedback.
//
// In Python each case is then a fork, so what begin() and end() change is gone by the next case, and a hook
// that calls os._exit() gives no feedback. In Node the module lasts; globals that it sets while loading stay.
struct ShimPlugins {
  std::string python;
  std::string node;
};

class WarmServer;

// Runs Python and Node hooks in interpreters that have already started, and every other launch cold. So does
// a case that is slow, large or late, or in which the hook does what the interpreter's shim cannot reproduce.
class WarmLauncher final : public HookLauncher {
 public:
  explicit WarmLauncher(Sandbox& sandbox, ShimPlugins plugins = {});
  ~WarmLauncher() override;

  Observation run(const Launch& launch, const Exchange& exchange) override;
  // Empty where run() would start the hook cold.
  std::optional<Observation> run_warm(const Launch& launch, const Exchange& exchange);

  // While set, every launch is cold.
  void set_cold(bool cold) { cold_ = cold; }
  // How many launches so far were answered warm.
  [[nodiscard]] std::size_t warm_runs() const { return warm_runs_; }
  // What the plugin's end() returned in the last launch; empty if that gave none.
  [[nodiscard]] const std::string& feedback() const { return feedback_; }
  // Why an interpreter was given up, if one was.
  [[nodiscard]] const std::string& obstacle() const { return obstacle_; }

 private:
  // How warm runs of one command line have gone.
  struct History {
    std::size_t warm = 0;
    std::size_t wasted = 0;
    bool given_up = false;
  };

  struct Running {
    Launch launch;
    std::unique_ptr<WarmServer> server;
  };

  std::optional<Observation> try_warm(const Launch& launch, const Exchange& exchange, History& history);

  Sandbox& sandbox_;
  ShimPlugins plugins_;
  std::map<Strings, History> histories_;
  std::vector<Running> servers_;
  std::string feedback_;
  std::string obstacle_;
  std::size_t warm_runs_ = 0;
  bool cold_ = false;
};

}  // namespace guardfuzz
