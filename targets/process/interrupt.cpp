#include "targets/process/interrupt.hpp"

#include <sys/eventfd.h>

#include <atomic>
#include <csignal>

namespace guardfuzz {
namespace {

std::atomic<int> arrived_signal{0};
std::atomic<int> arrival_descriptor{-1};

void note_arrival(int signal) {
  arrived_signal = signal;
  ::eventfd_write(arrival_descriptor, 1);
}

}  // namespace

void watch_for_interrupts() {
  arrival_descriptor = ::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  struct sigaction action{};
  action.sa_handler = note_arrival;
  // A second signal ends the program at once; the sandboxes then clean up by themselves.
  action.sa_flags = static_cast<int>(SA_RESTART | SA_RESETHAND);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before{};
    ::sigaction(signal, nullptr, &before);
    const bool under_nohup = signal == SIGHUP && before.sa_handler == SIG_IGN;
    if (!under_nohup) ::sigaction(signal, &action, nullptr);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

int interrupting_signal() { return arrived_signal; }

void throw_if_interrupted() {
  if (arrived_signal != 0) throw Interrupted();
}

void forget_interrupt() {
  eventfd_t count = 0;
  ::eventfd_read(arrival_descriptor, &count);
  arrived_signal = 0;
}

int interrupt_descriptor() { return arrival_descriptor; }

}  // namespace guardfuzz
