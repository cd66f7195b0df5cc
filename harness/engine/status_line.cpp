#include "harness/engine/status_line.hpp"

#include <unistd.h>

#include <iostream>

#include "oracle/text.hpp"

namespace guardfuzz {
namespace {
constexpr auto erase_status = "\r\x1b[K";
}

StatusLine::StatusLine(bool logs) : on_terminal_(::isatty(STDERR_FILENO) != 0), logs_(logs) {}

void StatusLine::erase() {
  if (drawn_.exchange(false)) std::cerr << erase_status;
}

void StatusLine::update(const std::function<std::string()>& describe) {
  if (!on_terminal_ && !logs_) return;
  {
    const std::scoped_lock lock(mutex_);
    if (Clock::now() - last_drawn_ < std::chrono::milliseconds(on_terminal_ ? 100 : 3000)) return;
    last_drawn_ = Clock::now();
  }
  std::cerr << (on_terminal_ ? erase_status + describe() : describe() + "\n");
  drawn_ = on_terminal_;
}

void StatusLine::announce(const std::string& line) {
  erase();
  std::cerr << printable(line) + "\n";
}

}  // namespace guardfuzz
