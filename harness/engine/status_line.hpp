#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <string>

namespace guardfuzz {

// Progress on standard error, redrawn on a terminal. Safe to use from all workers.
class StatusLine {
 public:
  // With `logs`, a stream that is no terminal gets a line now and then.
  explicit StatusLine(bool logs);
  ~StatusLine() { erase(); }

  // Calls `describe` only when it is time to draw.
  void update(const std::function<std::string()>& describe);
  // Prints a line above the status, terminal or not.
  void announce(const std::string& line);
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool logs_;
  std::atomic<bool> drawn_ = false;
  std::mutex mutex_;
  Clock::time_point last_drawn_ = Clock::now();
};

}  // namespace guardfuzz
