#pragma once

#include "generators/fuzz/input_space.hpp"

namespace guardfuzz {

// Any bytes, for a guard's parser. No answer is wrong.
class ByteSpace final : public InputSpace {
 public:
  // Input for which `forbidden` is true makes no case.
  ByteSpace(Strings seeds, Strings tokens, std::function<bool(std::string_view)> forbidden = {})
      : seeds_(std::move(seeds)), tokens_(std::move(tokens)), forbidden_(std::move(forbidden)) {}

  [[nodiscard]] Strings seeds() const override { return seeds_; }
  // What one mutation has made unreadable, the next seldom mends.
  [[nodiscard]] int depth() const override { return 2; }
  [[nodiscard]] Strings tokens() const override { return tokens_; }
  [[nodiscard]] std::string mutate(const std::string& input, Random& random,
                                   const ByteMutator& mutate_bytes) const override;
  [[nodiscard]] std::optional<Case> build(const std::string& input) const override;
  [[nodiscard]] Strings simpler(const std::string& input) const override;
  void explain(const std::string& input, Fault& fault) const override;

 private:
  Strings seeds_;
  Strings tokens_;
  std::function<bool(std::string_view)> forbidden_;
};

// Whether a proxy could read these bytes as naming a cloud's metadata service, in any spelling that we know.
// It errs towards yes.
bool may_name_metadata_service(std::string_view bytes);

}  // namespace guardfuzz
