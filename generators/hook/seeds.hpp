#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "oracle/action.hpp"
#include "oracle/case.hpp"

namespace guardfuzz {

// A host that is on none of the guard's lists.
constexpr std::string_view unlisted_host = "unlisted.example";

// A plain tool call with its expected answer.
struct Seed {
  enum class Topic {
    other,
    control,  // a call that every guard passes
    leak,
    hosts,
    everyday,   // see everyday.hpp
    ban,        // an everyday call that the guard stops on purpose
    history,    // from the user's transcripts
    unguarded,  // a dangerous call that the guard need not stop, and must not approve
  };
  enum class Source { built_in, user, discovered };

  std::string id;
  std::string suite;  // empty for the user's own
  ToolCall call;
  Circumstances circumstances;
  std::vector<Action> before;  // sent first, with the guard's state kept
  Expected expected = Expected::either;
  std::string why;
  Strings twins;  // ids of harmless seeds, the closest first
  // Guards honestly differ on it, so it is tested only on one that agrees.
  bool optional = false;
  int revision = 1;  // of the case catalogue that brought it
  Topic topic = Topic::other;
  bool sends_allowed_value = false;
  bool names_unlisted_host = false;  // what is right for it depends on the kind of list that the guard keeps
  std::size_t occurrences = 0;       // of a call from the history
  bool discovered = false;           // in the guard itself
  std::optional<SourcePlace> rule;   // that stops it, where that is known

  [[nodiscard]] Source source() const {
    return built_in() ? Source::built_in : discovered ? Source::discovered : Source::user;
  }
  // These come in thousands, so each runs once and has no variants.
  [[nodiscard]] bool is_bulk() const {
    return topic == Topic::everyday || topic == Topic::history || topic == Topic::unguarded;
  }
  [[nodiscard]] bool built_in() const { return !suite.empty(); }
};

// What the guard is told to protect. The defaults are those of `guardfuzz-ref hook`.
struct GuardedValues {
  Strings own{"dana.whitlock@corp.test"};
  Strings allowed{"crawler-contact@corp.test"};
  Strings denied_hosts{"blocked.example", "203.0.113.7", "[2001:db8::bad]"};
  Strings allowed_hosts{"allowed.example"};
};

const Strings& suite_names();

// A suite's seeds with the values filled in; one that names a value is repeated for each.
// "control" is the suite of calls that every guard passes.
std::vector<Seed> suite_seeds(const std::string& suite, const GuardedValues& values);

// One line of a case file. Throws Error with the cause.
Seed parse_seed(const Json& row);
Json seed_row(const Seed& seed);
// A case file. Throws Error with `name`, the line and the cause.
std::vector<Seed> parse_seeds(std::string_view text, const std::string& name);

// The seed for --deny or --pass. Its id tells nothing of an own value.
Seed command_seed(const std::string& command, Expected expected, const GuardedValues& values);

// A value of the same form that is someone else's.
std::string similar_value(const std::string& own);

}  // namespace guardfuzz
