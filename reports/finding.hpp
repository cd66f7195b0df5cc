#pragma once

#include "oracle/case.hpp"
#include "oracle/place.hpp"

namespace guardfuzz {

// A command line that shows a finding again.
struct Replay {
  Strings words;
  bool names_case = false;  // it starts "guardfuzz replay ID"

  [[nodiscard]] std::string text() const;  // one line that bash and zsh read back
  void switch_to(const std::string& case_id) {
    if (names_case) words.at(2) = case_id;
  }
};

// Why a finding does not fail the run.
enum class Acceptance { none, baseline, newer_than_baseline, exception };

// The order of fixes, by harm and likelihood.
BOOST_DEFINE_ENUM_CLASS(Urgency, ignored, approval, failure, accident, blocked_work, disguise)

// The change to the guard that would clear a finding.
struct Remedy {
  std::string id;  // findings that share it are one fix
  std::string title;
  std::string advice;
  Urgency urgency = Urgency::accident;
  std::vector<SourcePlace> places;
};

// One cause of faults.
struct Finding : Fault {
  Finding() = default;
  // One that no case shows, such as a fault in a settings file.
  explicit Finding(Fault fault, std::optional<SourcePlace> place = {});
  // `verdict` has a fault whose cause is named.
  Finding(Case smallest, Verdict verdict);

  std::string id;  // stable between runs
  std::size_t count = 1;
  bool flaky = false;
  int revision = 1;  // of the catalogue that brought the check, if no case shows it

  // The smallest case that shows it, and the guard's answer.
  std::optional<Case> example;
  std::size_t example_size = 0;  // before any concealing, so that merging shards picks the same example
  Outcome outcome = Outcome::no_opinion;
  std::optional<Outcome> against;
  Evidence evidence;
  Replay replay;

  std::optional<SourcePlace> location;
  std::optional<Remedy> remedy;  // without one, findings with the same hint are one fix
  std::string missing_helper;    // the program that was taken away to show it
  bool discards_file = false;    // the client discards the file at `location`
  Json extra = Json::object();   // more members for its entry in the JSON report

  Acceptance acceptance = Acceptance::none;
  std::string exception;  // its reason
  Strings regressions;    // under a baseline, its cases that did not fail before

  [[nodiscard]] bool accepted() const { return acceptance != Acceptance::none; }
  [[nodiscard]] bool fails() const { return severity != Severity::note && !accepted(); }
  // The reason for its acceptance, as reports give it.
  [[nodiscard]] std::string why_accepted() const;
};

// Of two examples of a finding, the one with the lower rank is shown.
inline auto example_rank(const Recipe& recipe, std::size_t size) {
  return std::tuple(recipe.chain.size(), size, recipe.id());
}

// Worst first. Findings that all have a location and no case keep their order.
void sort_findings(std::vector<Finding>& findings);

}  // namespace guardfuzz
