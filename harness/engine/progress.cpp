#include "harness/engine/progress.hpp"

#include <format>

namespace guardfuzz {

std::shared_ptr<void> Progress::begin(std::size_t count) {
  total_ = done_ + count + later_;
  return {&line_, [](StatusLine* line) { line->erase(); }};
}

void Progress::advance(bool failed) {
  const std::size_t done = ++done_;
  failed_ += failed ? 1 : 0;
  line_.update([&] {
    constexpr std::size_t width = 24;
    const double rate =
        static_cast<double>(done) / std::chrono::duration<double>(Clock::now() - started_).count();
    return std::format("[{:<{}}] {}/{}  {} failing  {:.0f}/s", std::string(done * width / total_, '#'), width,
                       done, total_, failed_.load(), rate);
  });
}

}  // namespace guardfuzz
