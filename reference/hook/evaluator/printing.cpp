#include "reference/hook/evaluator/printing.hpp"

#include <algorithm>
#include <cstdlib>
#include <format>

#include "oracle/shell/escapes.hpp"

namespace guardfuzz::reference_hook {
namespace {

using shell::decode_escapes;
using shell::EscapeStyle;

// One conversion, given as what follows its "%".
std::string converted(std::string_view conversion, const std::string& argument) {
  const char letter = conversion.back();
  const auto modifiers = conversion.substr(0, conversion.size() - 1);
  if (letter == 'b') return decode_escapes(argument, EscapeStyle::argument);
  if (letter == 'q') return shell_quote(argument);
  if (letter == 'c') return argument.substr(0, 1);
  if (!std::string_view("diuoxX").contains({&letter, 1})) {
    const auto dot = modifiers.find('.');
    if (dot == std::string_view::npos) return argument;
    return argument.substr(0, whole_number(modifiers.substr(dot + 1)).value_or(0));
  }
  const long long number = argument.starts_with('\'') ? static_cast<unsigned char>(argument.c_str()[1])
                                                      : std::strtoll(argument.c_str(), nullptr, 0);
  const auto width =
      modifiers.starts_with('0') ? std::clamp(whole_number(modifiers).value_or(1), 1LL, 64LL) : 1;
  const char style = letter == 'i' || letter == 'u' ? 'd' : letter;
  return format_pattern(std::format("{{:0{}{}}}", width, style), number);
}

}  // namespace

std::string echo_output(Words arguments) {
  bool newline = true, escapes = false;
  for (; !arguments.empty(); arguments = arguments.subspan(1)) {
    const auto& flags = arguments.front();
    if (flags.size() < 2 || flags.front() != '-' || flags.find_first_not_of("neE", 1) != std::string::npos)
      break;
    newline &= !flags.contains("n");
    if (const auto last = flags.find_last_of("eE"); last != std::string::npos) escapes = flags[last] == 'e';
  }
  const auto text = join({arguments.begin(), arguments.end()}, " ") + (newline ? "\n" : "");
  return escapes ? decode_escapes(text, EscapeStyle::echo) : text;
}

std::string printf_output(Words operands, const Machine& machine) {
  if (operands.empty()) return "";
  std::string output;
  std::size_t next = 1;
  do {
    machine.spend(operands.front().size() * 8);
    for (std::string_view format = operands.front(); !format.empty();) {
      const auto percent = format.find('%');
      output += decode_escapes(format.substr(0, percent), EscapeStyle::format);
      if (percent == std::string_view::npos) break;
      const auto letter = format.find_first_not_of("-+ #0123456789.", percent + 1);
      if (letter == std::string_view::npos) break;
      const auto conversion = format.substr(percent + 1, letter - percent);
      output +=
          conversion == "%" ? "%" : converted(conversion, next < operands.size() ? operands[next++] : "");
      format.remove_prefix(letter + 1);
    }
  } while (next > 1 && next < operands.size());
  return output;
}

}  // namespace guardfuzz::reference_hook
