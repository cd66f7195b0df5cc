#include "oracle/crash.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <format>
#include <system_error>

#include "oracle/text.hpp"

namespace guardfuzz {

namespace {

std::string between(std::string_view text, std::string_view start, std::string_view ends) {
  const auto at = text.find(start);
  if (at == std::string_view::npos) return "";
  text.remove_prefix(at + start.size());
  return std::string(text.substr(0, text.find_first_of(ends)));
}

SourcePlace place_in(const std::string& file, const std::string& line) {
  return {std::filesystem::path(file).filename().string(), parse_number<std::size_t>(line).value_or(1)};
}

struct Traceback {
  std::string exception;
  std::optional<SourcePlace> place;  // the innermost in the program's own code, by the file's bare name
};

Traceback read_traceback(std::string_view errors) {
  std::string exception;
  std::optional<SourcePlace> place;
  for (const auto& written : split(errors, '\n')) {
    const auto line = trim(written);
    const auto name = written.substr(0, written.find_first_of(": "));
    const bool plain =
        std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '.'; });
    if (plain && (name.ends_with("Error") || name.ends_with("Exception"))) exception = name;
    // Python lists the innermost frame last, and Node first.
    if (line.starts_with("File \"/") && !line.contains("/lib/python")) {
      place = place_in(between(line, "\"", "\""), between(line, ", line ", ","));
    } else if (line.starts_with("at ") && line.contains("/") && !line.contains("node:") && !place) {
      const auto frame = line.substr(line.rfind('/'));
      place = place_in(between(frame, "/", ":"), between(frame, ":", ":"));
    }
  }
  return {exception, place};
}

// One that the program prints itself starts in the function that caught the error, or follows a log line.
bool has_uncaught_traceback(std::string_view errors) {
  constexpr std::string_view heading = "Traceback (most recent call last)";
  if (!errors.contains(heading)) return false;
  const auto line_before = [&](std::size_t at) {
    const auto before = trim(errors.substr(0, at));
    return before.substr(before.rfind('\n') + 1);
  };
  const auto first = errors.find(heading);
  auto start = errors.rfind(heading);
  const auto outermost = between(errors.substr(start), ", in ", "\n");
  // The causes of an exception come before it, each followed by a sentence.
  while (start > first && line_before(start).contains(" above exception"))
    start = errors.rfind(heading, start - 1);
  const auto log_line = split(line_before(start), ':');
  const bool logged = log_line.size() > 2 && log_line[0] == "ERROR" && !log_line[1].contains(" ");
  return !logged && (outermost.empty() || is_listed("<module> _run_module_as_main", outermost));
}

}  // namespace

std::string start_failure(const std::string& program, std::string_view reason) {
  return std::format(
      "cannot start {}: {}\nCheck its path, that it is executable, and that its first line names an "
      "interpreter that exists and does not end in CRLF.",
      program, reason);
}

std::string errno_text(int error) { return std::generic_category().message(error); }

bool shows_missing_code(std::string_view errors) {
  return contains_any(errors, {"can't open file", ": cannot open ", "Cannot find module",
                               "Cannot find package", "No module named", "error while loading"});
}

bool shows_uncaught_error(std::string_view errors) {
  return has_uncaught_traceback(errors) ||
         contains_any(errors, {"\nNode.js v", "' panicked at ", "\ngoroutine 1 ["});
}

std::string crash_site(std::string_view errors) {
  const auto [exception, place] = read_traceback(errors);
  return !place || exception.empty() ? exception : exception + "@" + place->text();
}

std::optional<SourcePlace> crash_place(const Evidence& evidence) {
  return read_traceback(errors_of(evidence)).place;
}

std::string crash_site(const ProcessEvidence& evidence) {
  return evidence.cut_site.empty() ? crash_site(evidence.seen.err) : evidence.cut_site;
}

std::string ending_name(bool by_signal, int code) {
  return std::format("{}.{}", by_signal ? "signal" : "exit-status", code);
}

}  // namespace guardfuzz
