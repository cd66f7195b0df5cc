#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "generators/random.hpp"
#include "oracle/case.hpp"

namespace guardfuzz {

// The inputs that one kind of fuzzing ranges over. An input is the content of one corpus file.
// Called from many threads, but for mutate(): each libFuzzer process calls that on its own copy.
class InputSpace {
 public:
  using ByteMutator = std::function<std::string(const std::string&)>;
  using Traits = std::set<std::string>;

  virtual ~InputSpace() = default;

  [[nodiscard]] virtual Strings seeds() const = 0;
  // Tokens for the ByteMutator.
  [[nodiscard]] virtual Strings tokens() const { return {}; }
  [[nodiscard]] virtual std::string mutate(const std::string& input, Random& random,
                                           const ByteMutator& mutate_bytes) const = 0;
  // Whether the corpus may hold it.
  [[nodiscard]] virtual bool may_keep(const std::string& /*input*/) const { return true; }
  // How many mutations in a row to try on one corpus input.
  [[nodiscard]] virtual int depth() const = 0;
  // Empty if the input is malformed, does not apply, or must not be sent.
  [[nodiscard]] virtual std::optional<Case> build(const std::string& input) const = 0;

  // Inputs to try when shrinking, the most promising first. Following them always comes to an end.
  [[nodiscard]] virtual Strings simpler(const std::string& input) const = 0;
  // The same with its repeated part made longer, if it has one and is not at the size limit.
  [[nodiscard]] virtual std::optional<std::string> grown(const std::string& /*input*/) const { return {}; }

  // What the input is made of. One that has all the traits which a shrunk finding `needs` would only show
  // that finding again. No needs match no input.
  [[nodiscard]] virtual Traits traits(const std::string& /*input*/) const { return {}; }
  [[nodiscard]] virtual Traits needs(const std::string& /*input*/, const Fault& /*fault*/) const {
    return {};
  }

  // Fills in the cause and hint of a shrunk input's fault, where it has none.
  virtual void explain(const std::string& input, Fault& fault) const = 0;
};

}  // namespace guardfuzz
