#include "oracle/case.hpp"

#include <algorithm>
#include <array>

#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

constexpr std::array<std::string_view, 3> expected_names{"deny", "pass", "either"};
constexpr std::array<std::string_view, 4> level_names{"seeds", "everyday", "disguised", "runtime"};

template <typename Enum, typename Names>
Enum parse_name(const Names& names, std::string_view name) {
  const auto found = std::ranges::find(names, to_lower(trim(name)));
  if (found == names.end()) {
    throw Error("'{}' is not one of {}", name, join(Strings(names.begin(), names.end()), ", "));
  }
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view name_of(Expected expected) { return expected_names.at(static_cast<std::size_t>(expected)); }

std::string_view name_of(Level level) { return level_names.at(static_cast<std::size_t>(level)); }

Expected parse_expected(std::string_view name) { return parse_name<Expected>(expected_names, name); }

Level parse_level(std::string_view name) { return parse_name<Level>(level_names, name); }

std::string Recipe::id() const { return chain.empty() ? seed : seed + "+" + join(chain, "+"); }

bool is_timeout(const Fault& fault) {
  return fault.kind == "slow" || fault.kind == "timeout" || fault.kind == "hang";
}

}  // namespace guardfuzz
