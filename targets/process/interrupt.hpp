#pragma once

#include <exception>

namespace guardfuzz {

// Unwinds a thread after Ctrl-C, so that destructors end processes and remove files.
struct Interrupted : std::exception {};

// From now on SIGINT, SIGTERM and SIGHUP only set the state below, and SIGPIPE is ignored.
void watch_for_interrupts();

// The signal that arrived, or 0.
int interrupting_signal();
void throw_if_interrupted();
// Returns false if Ctrl-C cut the work short. The signal stays known.
bool unless_interrupted(const auto& work) try {
  work();
  return true;
} catch (const Interrupted&) {
  return false;
}
// For a command that takes a signal to mean "stop and report".
void forget_interrupt();

// Becomes readable, and stays so, once a signal arrives; -1 if signals are not watched. Add it to every poll.
int interrupt_descriptor();

}  // namespace guardfuzz
