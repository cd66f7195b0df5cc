#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "oracle/json.hpp"

namespace guardfuzz {

// A text file without its BOM. Throws an Error that names the file if it is UTF-16.
std::string_view utf8_content(std::string_view text, const std::string& name);

// One of guardfuzz's own JSON files, as users save it. Throws Error with `name`, the line and the cause.
Json parse_json_file(std::string_view text, const std::string& name);

// Calls `visit` with each value and its line. Blank lines are skipped, and a value may span lines.
// Bad JSON, or an Error from `visit`, is thrown as an Error that names the file and line.
void for_each_json_line(std::string_view text, const std::string& name,
                        const std::function<void(const Json&, std::size_t)>& visit);

}  // namespace guardfuzz
