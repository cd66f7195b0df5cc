#pragma once

#include <string>
#include <unordered_set>

#include "generators/hook_cases.hpp"
#include "harness/cli/exceptions.hpp"
#include "oracle/error.hpp"
#include "reports/run_result.hpp"

namespace guardfuzz {

// Keeps the user's own values out of what guardfuzz writes.
class Concealer {
 public:
  explicit Concealer(Strings own);

  // For what the user wrote, which must stay usable: each whole value, in any form that we know, becomes its
  // stand-in, and each longer piece of one becomes asterisks.
  [[nodiscard]] std::string name(const std::string& text) const;
  // For what a guard wrote: that, shorter pieces too, and anything that looks encoded.
  [[nodiscard]] std::string text(const std::string& text) const;
  // Only whole values, so that reveal() gives the text back.
  [[nodiscard]] std::string stored(const std::string& text) const;
  // The own values back in the place of their stand-ins.
  [[nodiscard]] std::string reveal(const std::string& text) const;

  // Runs `work`, whose errors may quote the guard or the user.
  template <typename Work>
  auto guarding(const Work& work) const {
    try {
      return work();
    } catch (const Error& error) {
      throw Error("{}", name(error.what()));
    }
  }

  // Each case is built again from the stand-ins, so that it holds no trace of a value.
  void conceal(RunResult& result, const HookCases& cases) const;
  void conceal(Case& test_case, Fault& fault, Evidence& evidence, const HookCases& shown_cases) const;
  void conceal(Replay& replay) const;
  void conceal(std::vector<Exception>& exceptions) const;
  // The `shown_cases` for these.
  [[nodiscard]] HookCases with_stand_ins(const HookCases& cases) const;
  // What a report with findings says about the stand-ins.
  [[nodiscard]] Strings notes() const;

 private:
  [[nodiscard]] std::string masked(std::string text, std::size_t shortest_piece) const;

  Strings own_;
  Strings stand_ins_;
  std::unordered_set<std::string> pieces_;
};

}  // namespace guardfuzz
