#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "oracle/json.hpp"

namespace guardfuzz {

struct JsonError {
  std::size_t offset = 0;  // the byte at which reading stopped
  std::string message;
};

// Reads text as JavaScript's JSON.parse does, in linear time. No BOM, comment or trailing comma is accepted.
// Bad UTF-8 and lone surrogates in a string become U+FFFD, a number out of range becomes infinite, and a
// repeated key keeps its first place and its last value. Any depth is accepted, but containers nested
// deeper than 128 levels are left empty, so the result is safe to copy and print.
std::optional<Json> parse_client_json(std::string_view text, JsonError* error = nullptr);

// The same for Rust's serde_json, which also refuses a lone surrogate, a number out of range, and nesting of
// 128 levels.
std::optional<Json> parse_strict_json(std::string_view text);

// Writes a value as JSON.stringify does: integer keys first, and every number as a double.
std::string to_client_text(const Json& value);

// JavaScript's trim(), which also removes a BOM, no-break spaces and the other Unicode spaces.
std::string_view js_trim(std::string_view text);
std::string_view js_trim_end(std::string_view text);
// Rust's trim(), which leaves a BOM and removes U+0085.
std::string_view unicode_trim(std::string_view text);

}  // namespace guardfuzz
