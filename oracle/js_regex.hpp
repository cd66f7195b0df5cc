#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace guardfuzz {

// JavaScript's `new RegExp(pattern).test(subject)`. An invalid pattern matches nothing.
// A look-behind of varying length costs one search per byte of the subject, and throws Error past 64 KiB.
bool js_search(std::string_view pattern, std::string_view subject);

// The number of capture groups; empty if the pattern is invalid.
std::optional<int> js_group_count(std::string_view pattern);

// The first group of every match, as parts of `subject`. A match in which it took no part is left out.
std::vector<std::string_view> js_first_groups(std::string_view pattern, std::string_view subject);

}  // namespace guardfuzz
