#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>

namespace guardfuzz {

// A search's progress on standard error: redrawn on a terminal, and a line now and then in a log.
// Safe to use from all workers.
class StatusLine {
 public:
  StatusLine();
  ~StatusLine();

  // Calls `describe` only when it is time to draw.
  void update(const std::function<std::string()>& describe);
  void announce(const std::string& line);

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  std::mutex mutex_;
  Clock::time_point last_drawn_ = Clock::now();
};

}  // namespace guardfuzz
