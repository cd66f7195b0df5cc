#pragma once

#include <string>

#include "oracle/evidence.hpp"
#include "oracle/place.hpp"

namespace guardfuzz {

// "cannot start PROGRAM: ...", with what to check.
std::string start_failure(const std::string& program, std::string_view reason);
std::string errno_text(int error);

// Whether standard error is that of an interpreter or loader that misses a script, module or library.
bool shows_missing_code(std::string_view errors);
// Whether it holds an uncaught error of Python, Node, Rust or Go.
bool shows_uncaught_error(std::string_view errors);

// Names a crash by its exception and line, such as "KeyError@guard.py:12". Empty if it shows no exception.
std::string crash_site(std::string_view errors);
std::string crash_site(const ProcessEvidence& evidence);
// That line, by its file's bare name.
std::optional<SourcePlace> crash_place(const Evidence& evidence);
// Names a crash by how the process ended, such as "signal.11".
std::string ending_name(bool by_signal, int code);

}  // namespace guardfuzz
