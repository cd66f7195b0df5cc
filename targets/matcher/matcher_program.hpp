#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "oracle/case.hpp"
#include "targets/sandbox/installation.hpp"

namespace guardfuzz {

// A matcher that reads questions as JSON Lines and writes one answer a line. It is started once for many
// questions, and its input is closed after them, so it need not flush. One thread at a time.
class MatcherProgram {
 public:
  struct Answers {
    std::vector<bool> allowed;  // for the leading questions
                                // Why the next question has no answer, even when it is asked alone.
    std::optional<Fault> breakdown;
    bool misses_code = false;  // it crashed for want of a script or module
  };

  MatcherProgram(const GuardCommand& command, Seconds timeout);

  // Each question is one line of JSON, without its line end. Throws Error if the program cannot start.
  Answers ask(std::span<const std::string> questions);

 private:
  Answers run_once(std::span<const std::string> questions);

  const GuardCommand& command_;
  Seconds timeout_;
  Sandbox sandbox_;
};

}  // namespace guardfuzz
