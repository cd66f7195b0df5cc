#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>

#include "harness/engine/status_line.hpp"

namespace guardfuzz {

// A bar on standard error, if that is a terminal. Safe to use from all workers.
class Progress {
 public:
  explicit Progress(std::size_t total = 0) : total_(total) {}

  // Adds a stage of that many cases. The bar is erased when the result is destroyed.
  [[nodiscard]] std::shared_ptr<void> begin(std::size_t count);
  // How many more will follow the next stage.
  void expect(std::size_t count) { later_ = count; }

  void advance(bool failed);
  void announce(const std::string& line) { line_.announce(line); }

 private:
  using Clock = std::chrono::steady_clock;

  StatusLine line_{false};
  std::size_t total_;
  std::size_t later_ = 0;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<std::size_t> failed_ = 0;
  Clock::time_point started_ = Clock::now();
};

}  // namespace guardfuzz
