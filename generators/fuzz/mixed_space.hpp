#pragma once

#include "generators/fuzz/byte_space.hpp"
#include "generators/fuzz/recipe_draws.hpp"

namespace guardfuzz {

// Bytes for a guard's parser, in turn with chains whose right answer is known. A chain's input is a line that
// marks it as one, the seed's id, and its transforms, one to a line.
class MixedSpace final : public InputSpace {
 public:
  MixedSpace(ByteSpace bytes, std::unique_ptr<RecipeDraws> draws)
      : bytes_(std::move(bytes)), draws_(std::move(draws)) {}

  [[nodiscard]] Strings seeds() const override { return bytes_.seeds(); }
  [[nodiscard]] Strings tokens() const override { return bytes_.tokens(); }
  [[nodiscard]] int depth() const override { return bytes_.depth(); }
  [[nodiscard]] std::string mutate(const std::string& input, Random& random,
                                   const ByteMutator& mutate_bytes) const override;
  [[nodiscard]] bool may_keep(const std::string& input) const override;
  [[nodiscard]] std::optional<Case> build(const std::string& input) const override;
  [[nodiscard]] Strings simpler(const std::string& input) const override;
  [[nodiscard]] Traits traits(const std::string& input) const override;
  [[nodiscard]] Traits needs(const std::string& input, const Fault& fault) const override;
  void explain(const std::string& input, Fault& fault) const override;

 private:
  ByteSpace bytes_;
  std::unique_ptr<RecipeDraws> draws_;
};

}  // namespace guardfuzz
