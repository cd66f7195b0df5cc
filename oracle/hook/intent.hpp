#pragma once

// Telling from a hook's output that it meant to stop the call, in whichever agent's dialect.

#include <optional>
#include <string>
#include <string_view>

#include "oracle/protocol.hpp"

namespace guardfuzz {

// The one way to stop a call that every agent honours before a tool runs.
constexpr std::string_view portable_deny =
    "write the reason to stderr as plain text, print nothing on stdout, and exit with 2";

// Without case, spaces, "_" and "-".
std::string folded_word(std::string_view word);
bool is_log_record(const Json& value);
// The key, at any depth, under which the value says that the call should stop; or "".
std::string refusing_key(const Json& value);
// Whether the text holds such a key and value, however it is quoted.
bool spells_deny(std::string_view text);
// Whether a JSON reply, of which `text` is the source, refuses the call and is no log line.
bool refuses(const Json& reply, std::string_view text);

// Explains dropped replies in the terms of one protocol.
class Diagnosis {
 public:
  using Result = std::optional<IgnoredDeny>;

  explicit Diagnosis(const Protocol::Traits& traits) : traits_(traits) {}

  // `reason` may have "{client}" for the client's name. Without a `fix`, the advice is to print the
  // protocol's deny.
  [[nodiscard]] IgnoredDeny ignored(std::string_view cause, std::string_view reason,
                                    std::string fix = "") const;
  // For a valid JSON object without the decision that the client reads at the top, under `key`.
  [[nodiscard]] Result of_unread_object(const Json& reply, std::string_view text, std::string_view key) const;
  // For output that is not one JSON object.
  [[nodiscard]] Result of_text(std::string_view output) const;
  // For a hook whose stdout holds no deny: a reply on stderr, or a refusal in words.
  [[nodiscard]] Result of_other_signs(const Observation& process) const;

 private:
  [[nodiscard]] Result of_message(const Observation& process) const;

  const Protocol::Traits& traits_;
};

}  // namespace guardfuzz
