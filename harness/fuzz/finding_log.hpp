#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "harness/fuzz/subject.hpp"
#include "harness/triage/triage.hpp"

namespace guardfuzz {

// Turns failing inputs into findings while the search goes on, so that Ctrl-C loses none and the search does
// not keep walking into the same fault. Safe to use from all workers.
class FindingLog {
 public:
  struct Handlers {
    // Gets each new finding with its shrunk input, one at a time, and may change it.
    std::function<void(Finding&, const std::string&)> found;
    std::function<bool(const Case&)> known_to_pass;
    std::function<bool()> out_of_time;
  };

  static constexpr std::size_t most_findings = 100;

  FindingLog(const InputSpace& space, Handlers handlers) : space_(space), handlers_(std::move(handlers)) {}

  // Whether the input has all that a known finding needs.
  bool is_explained(const std::string& input) const;

  // Shrinks the input and confirms it cold. Returns the id of its finding, or "" if it is not confirmed.
  std::string examine(FuzzRunner& runner, const std::string& input, const Verdict& verdict);

  // The findings, and notes on what is not among them.
  void add_to(RunResult& result) const;
  [[nodiscard]] std::size_t count() const;

 private:
  using Found = Failure<std::string>;
  struct Confirmed : Found {
    bool flaky = false;
  };

  Found smallest(FuzzRunner& runner, const Found& failure, Strings& path) const;
  std::optional<Confirmed> confirm(FuzzRunner& runner, const Found& failure) const;
  std::string count_under(const std::string& key);

  const InputSpace& space_;
  Handlers handlers_;
  mutable std::mutex mutex_;
  std::map<std::string, Finding> findings_;
  std::map<std::string, std::string> ids_;  // of findings, by the key of a verdict that led to them
  std::vector<InputSpace::Traits> explained_;
  std::size_t unconfirmed_ = 0;
};

}  // namespace guardfuzz
