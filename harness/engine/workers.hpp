#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "targets/target.hpp"

namespace guardfuzz {

// One runner of the target per job, opened when first needed and kept between calls.
class Workers {
 public:
  Workers(Target& target, std::size_t jobs) : target_(target), runners_(jobs) {}

  // Calls `work` for each number below `count`, in parallel. The first exception stops the rest and is
  // rethrown.
  void for_each(std::size_t count, const std::function<void(Runner&, std::size_t)>& work);

 private:
  Target& target_;
  std::vector<std::unique_ptr<Runner>> runners_;
};

}  // namespace guardfuzz
