#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

namespace guardfuzz::discovery {

// One element of a regular expression, with its quantifier.
struct PatternNode {
  enum class Kind { character, set, group, lookahead, edge, silent, reference };
  using Sequence = std::vector<PatternNode>;

  struct Branch {
    Sequence nodes;
    std::size_t begin = 0, end = 0;  // in the pattern's text
  };

  Kind kind = Kind::character;
  std::string listed;    // the character, or those that a set names one by one
  std::bitset<128> set;  // all that a set holds
  std::vector<Branch> branches;
  std::size_t capture = 0;  // a group's number, or the one that a reference names
  std::size_t least = 1, most = 1;
  std::size_t begin = 0, quantifier = 0, end = 0;  // in the pattern's text
};

// The whole pattern as a group. An edge is ^ or $; \b, flags and negative conditions are silent.
PatternNode parse_pattern(std::string_view pattern);

}  // namespace guardfuzz::discovery
