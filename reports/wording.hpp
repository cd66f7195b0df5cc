#pragma once

#include <string>

#include "reports/run_result.hpp"

// Phrases that several formats share. All return raw text, which each format escapes in its own way.
namespace guardfuzz {

// "miss: shell.quote-split"
std::string title_of(const Finding& finding);
// "guardfuzz hook"
std::string title_of(const RunResult& result);
// "31 cases, flaky"
std::string extent_of(const Finding& finding);
// The first few of its cases that did not fail before; empty if there is no baseline or the finding is all
// new.
std::string regressions_of(const Finding& finding);
// All about a finding, a printable line each: unlike the rest, this is safe in plain text.
std::string account_of(const Finding& finding);
// The finding's own location, or else the guard's file.
std::optional<SourcePlace> place_of(const Finding& finding, const RunResult& result);
std::string latency_note(const Latency& latency);
// The notes, and the sentences that other members of the result give.
Strings notes_of(const RunResult& result);
// "1412 cases, 2 findings (1 accepted), 1 note"
std::string summary_of(const RunResult& result);

}  // namespace guardfuzz
