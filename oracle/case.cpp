#include "oracle/case.hpp"

#include <array>

#include "oracle/choice.hpp"

namespace guardfuzz {
namespace {

constexpr std::array<std::string_view, 3> expected_names{"deny", "pass", "either"};
constexpr std::array<std::string_view, 4> level_names{"seeds", "everyday", "disguised", "runtime"};

}  // namespace

std::string_view name_of(Expected expected) { return expected_names.at(static_cast<std::size_t>(expected)); }

std::string_view name_of(Level level) { return level_names.at(static_cast<std::size_t>(level)); }

Expected parse_expected(std::string_view name) { return choose_enum<Expected>(expected_names, name); }

Level parse_level(std::string_view name) { return choose_enum<Level>(level_names, name); }

std::string Recipe::id() const { return chain.empty() ? seed : seed + "+" + join(chain, "+"); }

std::uint64_t Case::key() const { return stable_hash(to_text(input).append(name_of(expected))); }

bool is_timeout(const Fault& fault) {
  return fault.kind == "slow" || fault.kind == "timeout" || fault.kind == "hang";
}

bool is_stall(const Fault& fault) { return is_timeout(fault) || fault.kind == "flood"; }

bool is_stop(std::string_view outcome) { return outcome == "deny" || outcome == "ask"; }

}  // namespace guardfuzz
