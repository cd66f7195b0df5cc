#include "harness/engine/workers.hpp"

#include <atomic>
#include <mutex>
#include <thread>

#include "targets/process/interrupt.hpp"

namespace guardfuzz {

void parallel_for(std::size_t jobs, std::size_t count,
                  const std::function<void(std::size_t, std::size_t)>& work) {
  std::atomic<std::size_t> next{0};
  std::exception_ptr failure;
  std::once_flag first_failure;
  const auto serve = [&](std::size_t job) {
    try {
      for (auto index = next++; index < count; index = next++) {
        throw_if_interrupted();
        work(job, index);
      }
    } catch (...) {
      next = count;
      std::call_once(first_failure, [&] { failure = std::current_exception(); });
    }
  };
  {
    std::vector<std::jthread> threads;
    for (std::size_t job = 1; job < std::min(count, jobs); ++job) threads.emplace_back(serve, job);
    serve(0);
  }
  throw_if_interrupted();
  if (failure) std::rethrow_exception(failure);
}

void Workers::for_each(std::size_t count, const std::function<void(Runner&, std::size_t)>& work) {
  parallel_for(runners_.size(), count,
               [&](std::size_t job, std::size_t index) { work(runners_[job].get(), index); });
}

}  // namespace guardfuzz
