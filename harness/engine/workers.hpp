#pragma once

#include <functional>
#include <vector>

#include "targets/target.hpp"

namespace guardfuzz {

// Calls `work` with a job's number and each number below `count`, on up to `jobs` threads. The first
// exception stops the rest and is rethrown.
void parallel_for(std::size_t jobs, std::size_t count,
                  const std::function<void(std::size_t, std::size_t)>& work);

// One runner of the target per job, opened when first needed and kept between calls.
class Workers {
 public:
  Workers(Target& target, std::size_t jobs) {
    while (runners_.size() < jobs) runners_.emplace_back(target);
  }

  // parallel_for() with the job's runner.
  void for_each(std::size_t count, const std::function<void(Runner&, std::size_t)>& work);

 private:
  std::vector<LazyRunner> runners_;
};

}  // namespace guardfuzz
