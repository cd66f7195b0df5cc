#pragma once

#include <string_view>

namespace guardfuzz {

// A data file that is built into the program, by its path from the top of the source tree.
// Throws std::out_of_range for a path that CMakeLists.txt does not embed.
std::string_view embedded_file(std::string_view path);

}  // namespace guardfuzz
