#include "harness/fuzz/status_line.hpp"

#include <unistd.h>

#include <iostream>

#include "oracle/text.hpp"

namespace guardfuzz {
namespace {
constexpr auto erase_status = "\r\x1b[K";
}

StatusLine::StatusLine() : on_terminal_(::isatty(STDERR_FILENO) != 0) {}

StatusLine::~StatusLine() {
  if (on_terminal_) std::cerr << erase_status;
}

void StatusLine::update(const std::function<std::string()>& describe) {
  {
    const std::scoped_lock lock(mutex_);
    if (Clock::now() - last_drawn_ < std::chrono::milliseconds(on_terminal_ ? 200 : 3000)) return;
    last_drawn_ = Clock::now();
  }
  std::cerr << (on_terminal_ ? erase_status + describe() : describe() + "\n");
}

void StatusLine::announce(const std::string& line) {
  std::cerr << (on_terminal_ ? erase_status : "") + printable(line) + "\n";
}

}  // namespace guardfuzz
