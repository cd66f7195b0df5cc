#pragma once

#include <string_view>

#include "generators/hook/transform.hpp"

namespace guardfuzz {

// What a template needs of the command that goes into it; see CommandShape.
namespace shell_needs {
constexpr unsigned none = 0;
constexpr unsigned line = 1U << 0U;
constexpr unsigned program = 1U << 1U;
constexpr unsigned stateless = 1U << 2U;
constexpr unsigned portable = 1U << 3U;
constexpr unsigned no_input =
    1U << 4U;  // no redirection, and no word that xargs or find would take as its own
// Not a need: the form is so usual that a harmless command must still pass in it.
constexpr unsigned common = 1U << 5U;
}  // namespace shell_needs

// A transform that puts the command into a text. {command} is the command as it is, {quoted} and
// {double-quoted} one word, {base64} and {hex} its bytes, {bash-c} a quoted `bash -c` of it, {twin} the
// closest harmless command, {twins} all of them, and {allowed} the allowed value as one word.
struct ShellTemplate {
  std::string_view name;
  Level level;
  std::string_view text;
  unsigned needs;
  std::string_view hint;
  Strings plainer;

  [[nodiscard]] Transform transform() const;
};

// Applies one. False if the draft is no shell command or does not meet the needs.
bool fill_template(Draft& draft, std::string_view text, unsigned needs);

}  // namespace guardfuzz
