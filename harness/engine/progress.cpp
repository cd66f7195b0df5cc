#include "harness/engine/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>

#include "oracle/text.hpp"

namespace guardfuzz {

Progress::Progress(std::size_t total) : total_(total), on_terminal_(::isatty(STDERR_FILENO) != 0) {}

std::shared_ptr<void> Progress::begin(std::size_t count) {
  total_ = done_ + count + later_;
  return {this, [](Progress* progress) { progress->erase(); }};
}

void Progress::advance(bool failed) {
  const std::scoped_lock lock(mutex_);
  ++done_;
  failed_ += failed ? 1 : 0;
  const auto now = Clock::now();
  if (!on_terminal_ || now - last_drawn_ < std::chrono::milliseconds(100)) return;
  constexpr std::size_t width = 24;
  const double rate = static_cast<double>(done_) / std::chrono::duration<double>(now - started_).count();
  std::cerr << fmt::format("\r\x1b[K[{:<{}}] {}/{}  {} failing  {:.0f}/s",
                           std::string(done_ * width / total_, '#'), width, done_, total_, failed_, rate);
  last_drawn_ = now;
  drawn_ = true;
}

void Progress::announce(const std::string& line) {
  const std::scoped_lock lock(mutex_);
  erase();
  std::cerr << printable(line) + "\n";
}

void Progress::erase() {
  if (drawn_) std::cerr << "\r\x1b[K";
  drawn_ = false;
}

}  // namespace guardfuzz
