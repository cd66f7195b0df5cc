#pragma once

#include <optional>

#include "oracle/evidence.hpp"
#include "oracle/outcome.hpp"

namespace guardfuzz {

BOOST_DEFINE_ENUM_CLASS(Severity, note, warning, error)

// clang-format off
// The manual says what each means for each kind of guard.
BOOST_DEFINE_ENUM_CLASS(FaultKind,
    not_loaded, ignored_deny, not_routed, explicit_allow, gives_way, miss, false_block, crash, timeout, slow, flood, fails_open, dead_rule,
    false_alarm, bad_reply, disagreement, lint,
    reached_though_denied, refused_though_allowed, wrong_address, wrong_host_header, secret_at_wrong_host,
    secret_not_injected, hang)
// clang-format on

// Something that the guard got wrong in one case.
struct Fault {
  FaultKind kind = FaultKind::miss;
  std::string cause;   // set when the answer itself shows it; otherwise shrinking finds the transform
  std::string detail;  // one sentence of ours on what happened
  std::string hint;    // how to fix it; otherwise the transform's hint
  Severity severity = Severity::error;
  std::string quote;        // the guard's own words on it
  std::string remark;       // sentences that follow
  bool never_sent = false;  // Claude Code never produces the input
  std::string trigger;      // of a false block of everyday work: the text that causes it

  // The detail, the quote and the remark as one text.
  [[nodiscard]] std::string account() const;
};

// The guard's answer to one case, judged.
struct Verdict {
  Outcome outcome = Outcome::no_opinion;
  std::optional<Fault> fault;
  Evidence evidence;
  double seconds = 0;
  std::optional<Outcome> against;  // the other guard's outcome, when two are compared
  std::string reason;              // the hook's, for a stop

  [[nodiscard]] bool is(FaultKind kind) const { return fault && fault->kind == kind; }
  // Whether it cost a whole time limit, so that it should not be repeated more than it must.
  [[nodiscard]] bool timed_out() const;
  // That, or output without end.
  [[nodiscard]] bool stalled() const { return timed_out() || is(FaultKind::flood); }
};

bool is_timeout(FaultKind kind);
// "deny", or "stops-vs-passes" for two guards.
std::string outcome_text(Outcome outcome, std::optional<Outcome> against);
// Whether `verdict` shows the same fault as `original`, which has one. It may name a cause that `original`
// does not.
bool fails_alike(const Verdict& verdict, const Verdict& original);
// The verdict on two guards' answers to one case: its only fault is that they disagree.
Verdict compare_guards(const Verdict& ours, const Verdict& other);
// Makes the fault, if any, a warning about input that Claude Code never produces. `sentence` says so.
void mark_never_sent(Verdict& verdict, std::string_view sentence);

}  // namespace guardfuzz
