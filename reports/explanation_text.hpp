#pragma once

#include <string>

#include "oracle/json.hpp"

namespace guardfuzz {

// An answer of oracle/settings/explanation.hpp, for a terminal.
std::string explanation_text(const Json& answer);

}  // namespace guardfuzz
