#pragma once

#include <string>

#include "reports/run_result.hpp"

// Phrases that several formats share. All return raw text, which each format escapes in its own way.
namespace guardfuzz {

// "miss: shell.quote-split"
std::string title_of(const Finding& finding);
// "31 cases, flaky"
std::string extent_of(const Finding& finding);
// The first few of its cases that did not fail before; empty if there is no baseline or the finding is all
// new.
std::string regressions_of(const Finding& finding);
// What a person needs of a case's input: a Bash command as it is, anything else as JSON. Long text is
// shortened.
std::string gist_of(const Case& test_case, std::size_t limit);
// All about a finding, a printable line each: unlike the rest, this is safe in plain text.
std::string account_of(const Finding& finding);
// The finding's own location, or else the guard's file.
std::optional<Location> place_of(const Finding& finding, const RunResult& result);
// The `latency` member of a hook run, as a sentence.
std::string latency_note(const Json& latency);
// "1412 cases, 2 findings (1 accepted), 1 note"
std::string summary_of(const RunResult& result);

}  // namespace guardfuzz
