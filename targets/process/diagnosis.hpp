#pragma once

#include <string>
#include <string_view>

#include "oracle/json.hpp"
#include "oracle/observation.hpp"

namespace guardfuzz {

// Output, shortened for a report.
std::string excerpt(std::string_view output, std::size_t limit = 1000);
// How it ended and what it wrote, for a verdict's reply.
Json process_evidence(const Observation& seen, std::size_t limit = 1000);

// "cannot start PROGRAM: ...", with what to check.
std::string start_failure(const std::string& program, std::string_view reason);
std::string errno_text(int error);

// Whether standard error is that of an interpreter or loader that misses a script, module or library.
bool shows_missing_code(std::string_view errors);
// Whether it holds an uncaught error of Python, Node, Rust or Go.
bool shows_uncaught_error(std::string_view errors);
// Names a crash by its exception and line, such as "KeyError@guard.py:12", or else by how the process ended.
std::string crash_site(const Json& evidence);

}  // namespace guardfuzz
