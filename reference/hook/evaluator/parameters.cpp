#include <fnmatch.h>

#include <algorithm>

#include "oracle/shell/escapes.hpp"
#include "reference/hook/evaluator/arithmetic.hpp"
#include "reference/hook/evaluator/interpreter.hpp"

namespace guardfuzz::reference_hook {
namespace {

// Matches a shell pattern against stretches of one value.
struct PatternSearch {
  const std::string& value;
  std::string pattern;
  const Machine& machine;

  [[nodiscard]] bool matches(std::size_t from, std::size_t to) const {
    machine.spend(16 + (to - from + 1) * pattern.size());
    return fnmatch(pattern.c_str(), value.substr(from, to - from).c_str(), 0) == 0;
  }

  // Only a star matches more characters than it is written with.
  [[nodiscard]] std::size_t reach(std::size_t available) const {
    return pattern.contains("*") ? available : std::min(available, pattern.size());
  }

  // The length of a match that starts at `from`.
  [[nodiscard]] std::optional<std::size_t> prefix(std::size_t from, bool longest) const {
    const auto most = reach(value.size() - from);
    for (std::size_t step = 0; step <= most; ++step) {
      const auto length = longest ? most - step : step;
      if (matches(from, from + length)) return length;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<std::size_t> suffix(bool longest) const {
    const auto most = reach(value.size());
    for (std::size_t step = 0; step <= most; ++step) {
      const auto length = longest ? most - step : step;
      if (matches(value.size() - length, value.size())) return length;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string replace(const std::string& replacement, bool every) const {
    std::string result;
    for (std::size_t at = 0; at < value.size();) {
      const auto length = prefix(at, true).value_or(0);
      machine.spend(length == 0 ? 1 : replacement.size());
      result += length == 0 ? value.substr(at, 1) : replacement;
      at += std::max<std::size_t>(length, 1);
      if (length > 0 && !every) return result + value.substr(at);
    }
    return result;
  }
};

std::string with_case_changed(std::string_view operation, std::string value) {
  const auto count = operation.size() == 2 ? value.size() : std::min<std::size_t>(1, value.size());
  for (std::size_t at = 0; at < count; ++at) {
    const auto letter = value.substr(at, 1), upper = to_upper(letter);
    const bool raise = operation.front() == '^' || (operation.front() == '~' && letter != upper);
    value[at] = (raise ? upper : to_lower(letter)).front();
  }
  return value;
}

std::string transformed(std::string_view letter, const std::string& value) {
  if (letter == "Q") return shell_quote(value);
  if (letter == "E" || letter == "P") return shell::decode_escapes(value, shell::EscapeStyle::ansi_c);
  if (letter == "u") return with_case_changed("^", value);
  return letter == "U" ? to_upper(value) : letter == "L" ? to_lower(value) : value;
}

}  // namespace

Strings Interpreter::parameter_values(const shell::Part& part, const std::string& name, bool whole_array) {
  if (is_among(name, "$ ! RANDOM")) return {"1234"};
  if (name == "?") return {"0"};
  const auto position = whole_number(name).value_or(0);
  const bool positional = position > 0 || is_among(name, "@ * #");
  if (!positional && part.subscript.empty()) {
    const auto text = machine_.value(name);
    return text ? Strings{*text} : Strings();
  }
  const auto index = positional || whole_array ? position - 1 : index_of(name, part.subscript.front());
  const auto* variable = machine_.find(positional ? "@" : name);
  if (name == "#") return {std::to_string(variable == nullptr ? 0 : variable->elements.size())};
  if (variable == nullptr) return is_secret_name(name) ? Strings{{secret_mark}} : Strings();
  if (whole_array) return variable->values();
  const auto element = variable->elements.find(index);
  return element == variable->elements.end() ? Strings() : Strings{element->second};
}

std::pair<std::size_t, std::size_t> Interpreter::slice_bounds(const shell::Part& part, std::size_t size) {
  const auto end = static_cast<long long>(size);
  const auto operand = [&](std::size_t at) {
    return std::clamp(calculate(expand_unsplit(part.operands[at]), machine_), -end, end);
  };
  const auto offset = operand(0);
  const auto from = offset < 0 ? end + offset : offset;
  const auto length = part.operands.size() > 1 ? operand(1) : end;
  return {from, std::clamp(length < 0 ? end + length : from + length, from, end)};
}

std::string Interpreter::edit_value(const shell::Part& part, const std::string& value) {
  const auto& operation = part.operation;
  if (operation == "@") return transformed(expand_unsplit(part.operands.front()), value);
  if (std::string_view("^,~").contains(operation.substr(0, 1))) return with_case_changed(operation, value);
  if (operation == ":") {
    const auto [from, to] = slice_bounds(part, value.size());
    return value.substr(from, to - from);
  }
  const PatternSearch search{value, expand_pattern(part.operands.front()), machine_};
  const auto replacement = part.operands.size() > 1 ? expand_unsplit(part.operands.back()) : "";
  if (operation.back() == '#') {
    const auto length = search.prefix(0, operation.size() == 2);
    return length ? replacement + value.substr(*length) : value;
  }
  if (operation.back() == '%') {
    const auto length = search.suffix(operation.size() == 2);
    return length ? value.substr(0, value.size() - *length) + replacement : value;
  }
  return search.replace(replacement, operation == "//");
}

void Interpreter::expand_parameter(Fields& fields, const shell::Part& part) {
  auto name = part.text;
  const auto* variable = machine_.find(name);
  if ((part.prefix == '!' && part.subscript.empty()) || (variable != nullptr && variable->is_reference)) {
    const shell::Part plain;
    name = join(parameter_values(plain, name, false), "");
  }
  const auto& subscript = part.subscript;
  const std::string selector(subscript.empty() ? name : shell::bare_text(subscript.front()));
  const bool whole_array = selector == "@" || selector == "*";
  auto values = parameter_values(part, name, whole_array);
  for (const auto& text : values) machine_.spend(64 + text.size() * 4);

  const auto& operation = part.operation;
  if (part.prefix == '#') {
    values = {std::to_string(whole_array || values.empty() ? values.size() : values.front().size())};
  } else if (!operation.empty() &&
             std::string_view("-=?+").contains(operation.substr(operation.size() - 1))) {
    const bool missing = values.empty() || (operation.front() == ':' && join(values, " ").empty());
    if (missing && operation.back() == '=') {
      values = {expand_unsplit(part.operands.front())};
      machine_.set(name, values.front());
    } else if (missing != (operation.back() == '+')) {
      // When ${x:?} fails the script ends, so a later "/" must not be read as the root.
      if (operation.back() == '?') fields.add(std::string{unknown_mark}, true);
      fields.add("", part.quoted);
      expand_into(fields, part.operands.front());
      return;
    }
  } else if (operation == ":" && whole_array) {
    if (subscript.empty()) values.insert(values.begin(), "bash");
    const auto [from, to] = slice_bounds(part, values.size());
    const auto slice = Words(values).subspan(from, to - from);
    values = Strings(slice.begin(), slice.end());
  } else if (!operation.empty()) {
    if (values.empty() && !whole_array) values.emplace_back();
    for (auto& text : values) {
      if (!text.contains(secret_mark)) text = edit_value(part, text);
    }
  }

  if (!whole_array || (selector == "*" && (part.quoted || !fields.splits()))) {
    values = {join(values, machine_.value("IFS").value_or(" ").substr(0, 1))};
  }
  for (const auto& text : values) {
    if (&text != values.data()) fields.next_element();
    fields.add_result(text, part.quoted);
  }
}

}  // namespace guardfuzz::reference_hook
