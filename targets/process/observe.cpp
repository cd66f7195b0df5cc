#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <cmath>

#include "targets/process/interrupt.hpp"
#include "targets/process/spawn.hpp"

namespace guardfuzz {
namespace {

// How long the client waits for the streams to close after the process has ended.
constexpr Seconds stream_grace{0.5};
constexpr std::size_t flood_limit = std::size_t{256} << 20U;

// One output stream, of which the start and the end are kept.
class Capture {
 public:
  explicit Capture(int fd) : fd_(fd) {}

  [[nodiscard]] int fd() const { return fd_; }  // -1 once closed
  [[nodiscard]] std::size_t total() const { return total_; }

  [[nodiscard]] bool is_cut() const { return head_.size() + tail_.size() < total_; }

  void read() {
    std::array<char, 65536> buffer;  // NOLINT(*-member-init): filled by read
    const auto count = ::read(fd_, buffer.data(), buffer.size());
    if (count <= 0) {
      if (count == 0 || (errno != EAGAIN && errno != EINTR)) fd_ = -1;
      return;
    }
    total_ += count;
    (head_.size() < head_limit ? head_ : tail_).append(buffer.data(), count);
    if (tail_.size() > 4 * tail_limit) tail_.erase(0, tail_.size() - tail_limit);
  }

  std::string take() {
    if (is_cut()) {
      // Join the ends outside any escape, so that a reply with one very long string stays valid JSON.
      const auto escape = head_.find('\\', head_.size() - longest_escape);
      if (escape != std::string::npos) head_.resize(head_.find_last_not_of('\\', escape) + 1);
      tail_.erase(0, tail_.find_first_not_of("\\\""));
    }
    return std::move(head_.append(tail_));
  }

 private:
  static constexpr std::size_t head_limit = std::size_t{1} << 20U;
  static constexpr std::size_t tail_limit = 65536;
  static constexpr std::size_t longest_escape = 6;

  int fd_;
  std::size_t total_ = 0;
  std::string head_;
  std::string tail_;
};

}  // namespace

bool Process::has_ended(Seconds patience) const {
  pollfd ended{exit_descriptor(), POLLIN, 0};
  return ::poll(&ended, 1, static_cast<int>(patience.count() * 1000)) > 0;
}

Observation observe(Process& process, const Exchange& exchange) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] { return Seconds(std::chrono::steady_clock::now() - start); };
  Observation seen;
  Capture out(process.out.get());
  Capture err(process.err.get());
  auto input = exchange.input;
  bool sending = true;
  bool running = true;
  Seconds deadline = exchange.timeout + exchange.input_delay;

  while (running || out.fd() >= 0 || err.fd() >= 0) {
    const auto now = elapsed();
    if (now >= deadline || out.total() + err.total() > flood_limit) break;
    const bool holding_input = sending && now < exchange.input_delay;
    if (sending && !holding_input) sending = send_input(process.in, process.streams, input);
    std::array<pollfd, 5> watched{{{out.fd(), POLLIN, 0},
                                   {err.fd(), POLLIN, 0},
                                   {running ? process.exit_descriptor() : -1, POLLIN, 0},
                                   {sending && !holding_input ? process.in.get() : -1, POLLOUT, 0},
                                   {interrupt_descriptor(), POLLIN, 0}}};
    const Seconds pause = std::min((holding_input ? exchange.input_delay : deadline) - now, Seconds(60));
    ::poll(watched.data(), watched.size(), static_cast<int>(std::ceil(pause.count() * 1000)));
    throw_if_interrupted();
    if (watched[0].revents != 0) out.read();
    if (watched[1].revents != 0) err.read();
    if (watched[2].revents != 0) {
      running = false;
      seen.seconds = std::max(0.0, (elapsed() - exchange.input_delay).count());
      deadline = elapsed() + stream_grace;
    }
  }

  if (running) {
    const bool flooded = out.total() + err.total() > flood_limit;
    seen.ending = flooded ? Observation::Ending::flooded : Observation::Ending::timed_out;
    seen.seconds = elapsed().count();
  } else {
    const auto exit = process.wait();
    seen.ending = exit.ending;
    seen.code = exit.code;
    seen.streams_left_open = out.fd() >= 0 || err.fd() >= 0;
  }
  seen.out_is_cut = out.is_cut();
  seen.out = out.take();
  seen.err = err.take();
  return seen;
}

}  // namespace guardfuzz
