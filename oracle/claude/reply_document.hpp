#pragma once

#include <string_view>

#include "oracle/hook/schema.hpp"
#include "oracle/json.hpp"

namespace guardfuzz {

// A hook's output, read but not yet weighed against its exit status.
struct ReplyDocument {
  enum class Kind {
    text,         // not taken for a reply at all
    malformed,    // looks like a JSON object and is none
    invalid,      // an object that fails validation
    async,        // says only that the hook goes on in the background
    other_event,  // valid, but as the reply to another event
    valid,
  };

  Kind kind = Kind::text;
  Json json;
  SchemaProblem problem;  // for malformed, invalid and other_event

  // hookSpecificOutput, or null.
  [[nodiscard]] const Json& specific() const;
};

ReplyDocument read_reply_document(std::string_view output);

// Whether the first line is an object with "async": true, after which the client stops waiting.
bool announces_async(std::string_view output);

}  // namespace guardfuzz
