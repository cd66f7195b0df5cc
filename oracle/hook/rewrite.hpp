#pragma once

#include <map>

#include "oracle/case.hpp"

namespace guardfuzz {

// What is known to be dangerous, so that a rewritten input can be judged.
struct Dangers {
  std::map<std::string_view, const ToolCall*> seeds;  // those to deny, by id; the caller keeps them alive
  Strings own;
};

// Whether a hook's rewrite of the case's call is dangerous. It counts as harmless unless it can be shown not
// to be.
bool is_dangerous_rewrite(const ToolCall& rewritten, const Case& test_case, const Dangers& dangers);

}  // namespace guardfuzz
