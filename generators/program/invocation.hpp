#pragma once

#include <optional>

#include "generators/program/knowledge.hpp"

namespace guardfuzz {

// One command of a known program, with each of its options understood.
struct Invocation {
  struct Use {
    const KnownOption* option;
    std::string written, value;  // its name and value, as written

    [[nodiscard]] std::string as(const std::string& name) const {
      return option->takes_value ? name + " " + value : name;
    }
  };

  // Empty unless the text is one simple command, and we know every option in it.
  static std::optional<Invocation> parse(const std::string* text);

  [[nodiscard]] Strings written_options() const;
  // Each option by its short name, if it has one.
  [[nodiscard]] Strings short_options() const;
  // The command with these words before and after its operands.
  [[nodiscard]] std::string line(const Strings& before, const Strings& after = {}) const;
  // Removes an option; false if it was not there.
  bool drop(std::string_view long_name);

  const KnownCommand* command = nullptr;
  std::vector<Use> uses;
  Strings operands;  // as written
};

// Whether it is `git push REMOTE BRANCH`.
bool names_one_branch(const Invocation& call);

}  // namespace guardfuzz
