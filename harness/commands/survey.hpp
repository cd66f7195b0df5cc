#pragma once

#include <string>

namespace guardfuzz {

// The guards of the project in the current folder, and the command that tests them. Empty if it has none.
// Nothing is run.
std::string survey_project();

}  // namespace guardfuzz
