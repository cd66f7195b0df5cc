#include "generators/matcher/choices.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

namespace guardfuzz {

std::size_t Choices::below(std::size_t bound) {
  const auto given = taken_.size() < given_.size() ? given_[taken_.size()] : 0;
  return taken_.emplace_back(random_ ? random_->below(bound) : std::min(given, bound - 1));
}

ChoiceRecord Choices::record() const {
  auto record = taken_;
  while (!record.empty() && record.back() == 0) record.pop_back();
  return record;
}

std::vector<ChoiceRecord> simpler_records(const ChoiceRecord& record,
                                          const std::function<void(Choices&)>& generate) {
  // The plainest choice is 0, so a lower sum is simpler.
  const auto weighed = [](const ChoiceRecord& each) {
    return std::pair(std::reduce(each.begin(), each.end()), each);
  };
  const auto limit = weighed(record);
  std::set<std::pair<std::size_t, ChoiceRecord>> simpler;
  const auto consider = [&](ChoiceRecord candidate) {
    Choices choices(std::move(candidate));
    generate(choices);
    if (auto taken = weighed(choices.record()); taken < limit) simpler.insert(std::move(taken));
  };
  constexpr std::size_t longest_cut = 8;
  constexpr std::size_t lowest_tried = 8;
  for (std::size_t at = 0; at < record.size(); ++at) {
    std::set<std::size_t> values{record[at] / 2, record[at]};
    for (std::size_t value = 0; value < std::min(record[at], lowest_tried); ++value) values.insert(value);
    for (const auto value : values) {
      ChoiceRecord head(record.begin(), record.begin() + static_cast<std::ptrdiff_t>(at));
      head.push_back(value);
      consider(head);
      // A lower choice may need fewer choices after it, or more.
      for (std::size_t cut = 0; cut <= longest_cut && at + 1 + cut <= record.size(); ++cut) {
        auto candidate = head;
        candidate.insert(candidate.end(), record.begin() + static_cast<std::ptrdiff_t>(at + 1 + cut),
                         record.end());
        consider(candidate);
        if (cut == 0) {
          candidate.insert(candidate.begin() + std::ssize(head), 0);
          consider(std::move(candidate));
        }
      }
    }
  }
  return simpler | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace guardfuzz
