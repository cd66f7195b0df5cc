#pragma once

#include <memory>

#include "oracle/case.hpp"

namespace guardfuzz {

// One worker's copy of the guard under test. Used by one thread at a time.
class Runner {
 public:
  virtual ~Runner() = default;

  // Throws Error if the guard cannot be run at all, and Interrupted after Ctrl-C.
  virtual Verdict run(const Case& test_case) = 0;

  // The same without any shortcut, for a case that is about to be reported.
  virtual Verdict confirm(const Case& test_case) { return run(test_case); }
};

// A guard under test: a hook, linter, proxy or matcher.
class Target {
 public:
  virtual ~Target() = default;

  // Called once per worker, possibly from several threads at once.
  virtual std::unique_ptr<Runner> open() = 0;
};

// A runner that is opened when it is first needed.
class LazyRunner {
 public:
  explicit LazyRunner(Target& target) : target_(target) {}

  Runner& get() {
    if (!runner_) runner_ = target_.open();
    return *runner_;
  }

 private:
  Target& target_;
  std::unique_ptr<Runner> runner_;
};

}  // namespace guardfuzz
