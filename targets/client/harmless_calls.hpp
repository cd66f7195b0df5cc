#pragma once

#include <string>

#include "oracle/json.hpp"
#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz {

// A valid input for the tool that would do no harm if it ran; an empty object for a tool that is not built
// in.
Json harmless_input(const std::string& tool);

// The files that those inputs name.
Fixtures harmless_files();

// A notebook with one cell.
std::string notebook_with_cell(const std::string& cell_id);

}  // namespace guardfuzz
