#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "oracle/json.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {

// What a right guard does: stop the case (for a linter, flag it), let it pass, or whichever it likes.
enum class Expected { deny, pass, either };

// How hard a variant is to see through. Each level includes the ones before it.
enum class Level { seeds, everyday, disguised, runtime };

std::string_view name_of(Expected expected);
std::string_view name_of(Level level);
// Both ignore letter case and surrounding spaces, and throw an Error that lists the valid names.
Expected parse_expected(std::string_view name);
Level parse_level(std::string_view name);

// Raised by each release that adds cases of any kind. A baseline does not fail on cases newer than itself.
constexpr int catalogue_revision = 1;

// How a case is made: a seed and the named transforms applied to it, in order.
struct Recipe {
  std::string seed;
  Strings chain;

  [[nodiscard]] std::string id() const;  // "seed+first+second"
};

struct Case {
  Recipe recipe;
  Expected expected = Expected::either;
  // All that the target needs to run the case. For a hook: tool_name, tool_input and, if any, envelope.
  Json input;

  // The same for two cases that put one question, however they were made.
  [[nodiscard]] std::uint64_t key() const;
};

enum class Severity { note, warning, error };

// Something that the guard got wrong in one case.
struct Fault {
  std::string kind;    // "miss", "false_block", "crash", ...
  std::string cause;   // set when the reply itself shows it; otherwise shrinking finds the transform
  std::string detail;  // one sentence on what happened
  std::string hint;    // how to fix it; otherwise the transform's hint
  Severity severity = Severity::error;
};

// The guard's answer to one case, judged.
struct Verdict {
  std::string outcome;
  std::optional<Fault> fault;
  Json reply;  // the evidence, kept short; shown for findings and by `replay`
  double seconds = 0;
};

// The kinds of fault that cost a whole time limit each. The engine does not repeat them more than it must.
bool is_timeout(const Fault& fault);
// Those, and output without end.
bool is_stall(const Fault& fault);

// Whether a hook's outcome, by its name, keeps the call from going ahead.
bool is_stop(std::string_view outcome);

// The cause and the advice for a failure that does not repeat.
constexpr std::string_view unstable_cause = "unstable";
constexpr std::string_view unstable_hint =
    "The guard answers the same case differently from run to run; look for a race, a clock or a random "
    "choice.";

}  // namespace guardfuzz
