#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>

namespace guardfuzz {

// A bar on standard error, if that is a terminal. Safe to use from all workers.
class Progress {
 public:
  explicit Progress(std::size_t total = 0);
  ~Progress() { erase(); }

  // Adds a stage of that many cases. The bar is erased when the result is destroyed.
  [[nodiscard]] std::shared_ptr<void> begin(std::size_t count);
  // How many more will follow the next stage.
  void expect(std::size_t count) { later_ = count; }

  void advance(bool failed);
  // Prints a line above the bar, terminal or not.
  void announce(const std::string& line);

 private:
  using Clock = std::chrono::steady_clock;

  void erase();

  std::mutex mutex_;
  std::size_t total_;
  std::size_t later_ = 0;
  std::size_t done_ = 0;
  std::size_t failed_ = 0;
  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_drawn_ = started_;
};

}  // namespace guardfuzz
