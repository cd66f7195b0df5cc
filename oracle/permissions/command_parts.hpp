#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/permissions/reading.hpp"

namespace guardfuzz::permissions {

// One simple command, in each of the forms in which rules are tried on it.
struct CommandPart : CommandReading::Command {
  Strings written;  // each word as it stands, but the program's name without quotes
  bool has_pattern = false;

  // The words as written, unquoted, without assignments, and inside each wrapper.
  [[nodiscard]] Strings spellings_for_stopping() const;
  // Only the words as written, with and without the wrappers and assignments that change nothing.
  [[nodiscard]] Strings spellings_for_allowing() const;
  // The words inside those of its wrappers that are in the list.
  [[nodiscard]] Strings inside(std::string_view wrappers) const;
  // The text after a shell's -c.
  [[nodiscard]] std::optional<std::string> shell_script() const;
};

// Wrappers that an allow rule sees through.
inline constexpr std::string_view neutral_wrappers = "builtin command nice noglob nohup stdbuf time timeout";

struct CommandParts {
  CommandParts(const std::string& command, const std::string& home);

  std::string text;
  CommandReading reading;
  // If not, `parts` has what a looser reading shows, and no allow rule for a part counts.
  bool understood = false;
  std::vector<CommandPart> parts;

  [[nodiscard]] bool can_be_allowed_in_parts() const;
  // The command as "a | b", if it is one pipeline; otherwise empty.
  [[nodiscard]] std::string pipeline() const;
  // Whether it is a list of commands on one line, with nothing for the shell to work out but patterns.
  [[nodiscard]] bool is_plain() const;
};

}  // namespace guardfuzz::permissions
