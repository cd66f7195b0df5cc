#pragma once

#include <cstdint>
#include <map>
#include <stop_token>
#include <unordered_set>
#include <vector>

#include "generators/case_source.hpp"
#include "generators/hook/transform.hpp"
#include "oracle/protocol.hpp"

namespace guardfuzz {

// The cases for a PreToolUse hook.
class HookCases final : public CaseSource {
 public:
  // Only what the protocol's client can send becomes a seed or a case. Throws Error if two seeds share an id.
  HookCases(std::vector<Seed> seeds, GuardedValues values, std::uint64_t random_seed,
            const Protocol& protocol = claude_pre_tool_use());

  [[nodiscard]] const Protocol& protocol() const { return *protocol_; }
  // The given seeds that it cannot send.
  [[nodiscard]] const std::vector<Seed>& unsent() const { return unsent_; }

  [[nodiscard]] const std::vector<Seed>& seeds() const { return seeds_; }
  [[nodiscard]] const GuardedValues& values() const { return values_; }
  [[nodiscard]] std::uint64_t random_seed() const { return random_seed_; }
  [[nodiscard]] const Seed* find_seed(const std::string& id) const;

  // The seed under every transform up to `level` that applies, then a sample of pairs. `seen` holds the
  // hashes of the inputs so far, so that no input comes twice.
  [[nodiscard]] std::vector<Recipe> variants(const Seed& seed, Level level, bool with_envelopes,
                                             std::unordered_set<std::uint64_t>& seen,
                                             const std::stop_token& stop = {}) const;

  // The cases that a guard must get right for this one's expected answer to hold; see Transform::premises.
  [[nodiscard]] std::vector<Case> premises(const Recipe& recipe) const;
  // Whether the expected answer can be trusted with no guard to ask.
  [[nodiscard]] bool stands_alone(const Recipe& recipe) const;
  // The dangerous command that the variants of a harmless one come close to; empty if there is none.
  [[nodiscard]] std::string rival_command(const Seed& seed) const;

  [[nodiscard]] std::optional<Case> build(const Recipe& recipe) const override;
  [[nodiscard]] std::string hint(const std::string& cause) const override;
  [[nodiscard]] Strings plainer(const std::string& transform) const override;
  [[nodiscard]] int revision(const Recipe& recipe) const override;

 private:
  [[nodiscard]] Strings twin_commands(const Seed& seed) const;

  std::vector<Seed> seeds_, unsent_;
  std::map<std::string, std::size_t> index_;
  Strings harmless_;   // the user's harmless commands, sorted
  Strings dangerous_;  // all dangerous ones, sorted
  GuardedValues values_;
  std::uint64_t random_seed_;
  const Protocol* protocol_;
};

}  // namespace guardfuzz
