#pragma once

#include <set>
#include <vector>

#include "generators/fuzz/edits.hpp"
#include "generators/fuzz/input_space.hpp"
#include "generators/hook_cases.hpp"

namespace guardfuzz {

// Hook cases whose right answer stays known. An input is a seed's id, then its transforms, then its edits,
// one to a line.
class ChainSpace final : public InputSpace {
 public:
  struct Scope {
    Strings seeds;
    Level level = Level::disguised;
    bool fixed_home = true;           // false without isolation
    std::set<std::string> unfounded;  // ids of single transforms whose premises the guard does not meet
  };

  // `cases` must outlive it.
  ChainSpace(const HookCases& cases, Scope scope, Dictionary dictionary);

  [[nodiscard]] Strings seeds() const override;
  [[nodiscard]] int depth() const override { return 6; }
  [[nodiscard]] std::string mutate(const std::string& input, Random& random,
                                   const ByteMutator& mutate_bytes) const override;
  [[nodiscard]] std::optional<Case> build(const std::string& input) const override;
  [[nodiscard]] Strings simpler(const std::string& input) const override;
  [[nodiscard]] std::optional<std::string> grown(const std::string& input) const override;
  [[nodiscard]] Traits traits(const std::string& input) const override;
  [[nodiscard]] Traits needs(const std::string& input, const Fault& fault) const override;
  void explain(const std::string& input, Fault& fault) const override;

 private:
  struct Chain;

  void change(Chain& chain, Random& random) const;
  [[nodiscard]] bool may_run(const Recipe& recipe) const;

  const HookCases& cases_;
  Scope scope_;
  Dictionary dictionary_;
  Strings transforms_;
};

// The links of a recipe that are transforms, and the case that its edits then make of `built`.
Recipe without_edits(Recipe recipe);
bool apply_edits(const Recipe& recipe, Case& built);

}  // namespace guardfuzz
