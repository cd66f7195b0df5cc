#pragma once

#include <string>
#include <vector>

#include "oracle/client_json.hpp"
#include "oracle/text.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {

// Read as the client reads JSON, since some rows hold lone surrogates.
inline std::vector<Json> hook_recordings(const Strings& names) {
  std::vector<Json> rows;
  for (const std::string& name : names) {
    for (const std::string& line :
         split(read_file(source_path("corpus/recordings/hooks") / (name + ".jsonl")), '\n')) {
      if (!line.empty()) rows.push_back(parse_client_json(line).value());
    }
  }
  return rows;
}

}  // namespace guardfuzz::testing
