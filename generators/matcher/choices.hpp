#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "generators/random.hpp"

namespace guardfuzz {

using ChoiceRecord = std::vector<std::size_t>;

// The decisions that make one generated value. They are recorded, so any generator can be replayed, and
// shrunk by making the record shorter or its numbers lower. Generators put the plainest choice first.
class Choices {
 public:
  explicit Choices(const Random& random) : random_(random) {}
  // Past the record's end every choice is 0.
  explicit Choices(ChoiceRecord record) : given_(std::move(record)) {}

  std::size_t below(std::size_t bound);

  template <typename Range>
  auto pick(const Range& range) {
    return *(std::begin(range) + below(std::size(range)));
  }

  // Without zeros at its end.
  [[nodiscard]] ChoiceRecord record() const;

 private:
  std::optional<Random> random_;
  ChoiceRecord given_;
  ChoiceRecord taken_;
};

// Records of `generate` that are simpler than this one, the simplest first.
std::vector<ChoiceRecord> simpler_records(const ChoiceRecord& record,
                                          const std::function<void(Choices&)>& generate);

}  // namespace guardfuzz
