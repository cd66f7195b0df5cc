#pragma once

#include <string>

#include "generators/hook/transform.hpp"

namespace guardfuzz {

// Puts `text` wherever the dangerous call now holds the own value, quoted as that place needs.
// False if the call is harmless, holds none, or would not change.
bool replace_own(Draft& draft, const std::string& text);

}  // namespace guardfuzz
