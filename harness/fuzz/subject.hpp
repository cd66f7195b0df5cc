#pragma once

#include <memory>

#include "generators/fuzz/input_space.hpp"
#include "harness/hook/options.hpp"
#include "harness/linter/options.hpp"
#include "harness/proxy/options.hpp"
#include "targets/coverage/probe.hpp"
#include "targets/target.hpp"

namespace guardfuzz {

struct FuzzOptions {
  HookOptions hook;  // its `run` and `guard` serve linters and proxies too
  LinterOptions linter;
  ProxyOptions proxy;
  double seconds = 60;
  std::uint64_t runs = UINT64_MAX;
  std::string against;

  bool raw = false;
  bool cold = false;
  bool blind = false;
};

// A runner whose run() may take shortcuts and watch the guard. Only confirm() is proof.
class FuzzRunner : public Runner {
 public:
  // What the guard's code did in the last run().
  virtual Coverage take_coverage() { return {}; }
};

// A guard set up for fuzzing, with the inputs to try on it.
class Subject {
 public:
  virtual ~Subject() = default;

  // Called once per worker, possibly from several threads at once.

  std::unique_ptr<FuzzRunner> open();
  // Makes a case and its answer fit to be shown and saved. True if the case can then go in a case file.
  virtual bool present(Case& /*test_case*/, Fault& /*fault*/, Evidence& /*evidence*/) const { return false; }

  // Adds what only the end of the search shows, to the result or to `unproven`.
  virtual void conclude(RunResult& /*found*/) {}

  std::unique_ptr<InputSpace> space;
  RunResult result;  // what is known before the search: the title, notes and findings in the settings
  Strings notes_on_findings;
  bool compares = false;  // there is a second guard, from --against
  // Why a search that finds nothing shows nothing; empty if it does.
  std::string unproven;

 private:
  virtual std::unique_ptr<FuzzRunner> open_guard(std::size_t which) = 0;
};

// Each throws Error if the guard does not work on plain input.
std::unique_ptr<Subject> make_hook_subject(const FuzzOptions& options, const Arguments& arguments);
std::unique_ptr<Subject> make_linter_subject(const FuzzOptions& options, const Arguments& arguments);
std::unique_ptr<Subject> make_proxy_subject(const FuzzOptions& options, const Arguments& arguments);

// The command of --against. A program and plain words are like the command after "--"; all else is shell
// text.
Strings other_command(const std::string& line);

}  // namespace guardfuzz
