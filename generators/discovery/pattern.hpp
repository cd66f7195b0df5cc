#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "generators/discovery/literal.hpp"
#include "oracle/pcre.hpp"

namespace guardfuzz::discovery {

// What a literal of any syntax looks for, as one regular expression. It ignores letter case, since guards
// often fold it first, so it is a guess at what the guard will do, and the guard has the last word.
class Pattern {
 public:
  struct Span {
    std::size_t begin = 0, end = 0;
  };
  struct Alternative;

  explicit Pattern(std::string regex);
  Pattern(std::string_view text, Syntax syntax);

  [[nodiscard]] const std::string& regex() const { return regex_; }
  [[nodiscard]] bool valid() const { return compiled_.valid(); }
  // A pattern that is tied to the start or the end may be meant for one command, word or file name of the
  // text, so it is tried on those too.
  [[nodiscard]] std::optional<Span> find(std::string_view text) const;

  // One for each branch and optional part that says something, or the whole pattern if it has none.
  [[nodiscard]] std::vector<Alternative> alternatives() const;

 private:
  std::string regex_;
  Pcre compiled_;
  bool anchored_;
};

struct Pattern::Alternative {
  Pattern only;                   // the pattern with no other way through that part
  std::optional<Pattern> others;  // the pattern without this way
};

// Whether a pattern for plain `grep` is written as if for `grep -E`.
bool needs_extended_syntax(std::string_view basic_regex);

// A few texts that the pattern matches, the most natural first. They are fragments, not yet calls.
Strings samples_of(const Pattern& pattern);

}  // namespace guardfuzz::discovery
