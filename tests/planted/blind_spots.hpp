#pragma once

#include <functional>
#include <map>
#include <string>

namespace guardfuzz::planted {

// Turns a command, path or URL into what a guard with one fault takes it for.
using Misreading = std::function<std::string(const std::string&)>;

const std::map<std::string, Misreading>& blind_spots();

}  // namespace guardfuzz::planted
