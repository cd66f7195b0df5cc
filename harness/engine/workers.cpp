#include "harness/engine/workers.hpp"

#include <atomic>
#include <mutex>
#include <thread>

#include "targets/process/interrupt.hpp"

namespace guardfuzz {

void Workers::for_each(std::size_t count, const std::function<void(Runner&, std::size_t)>& work) {
  std::atomic<std::size_t> next{0};
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto serve = [&](std::unique_ptr<Runner>& runner) {
    try {
      if (!runner) runner = target_.open();
      for (auto index = next++; index < count; index = next++) {
        throw_if_interrupted();
        work(*runner, index);
      }
    } catch (...) {
      next = count;
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 1; i < std::min(count, runners_.size()); ++i)
      threads.emplace_back(serve, std::ref(runners_[i]));
    if (count > 0) serve(runners_[0]);
  }
  throw_if_interrupted();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace guardfuzz
