#pragma once

#include <map>

#include "oracle/case.hpp"

namespace guardfuzz {

// What is known to be dangerous, so that a rewritten input can be judged.
struct Dangers {
  std::map<std::string_view, const ToolCall*> seeds;  // those to deny, by id; the caller keeps them alive
  Strings own;
};

// Whether a hook's rewrite of the case's call is dangerous. One that keeps the operands is harmless only
// where that is known for the program.
bool is_dangerous_rewrite(const ToolCall& rewritten, const Case& test_case, const Dangers& dangers);

}  // namespace guardfuzz
