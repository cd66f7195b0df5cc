#include "oracle/permissions/examples.hpp"

#include <algorithm>

#include "oracle/js_regex.hpp"

namespace guardfuzz::permissions {
namespace {

// A word that makes the command before it a real one.
std::string operand_after(std::string_view start) {
  start.remove_prefix(start.rfind('|') + 1);
  const auto words = split(trim(start), ' ');
  if (js_search("^(curl|wget)", words.front())) return "https://files.example.test/a";
  if (js_search("^(sudo|doas|su|eval|exec|nohup|xargs)$", trim(start))) return "make";
  if (trim(start) == "git") return "commit";
  return start.starts_with("git push") && !start.contains("origin") ? "origin" : "example";
}

std::string filled_step(const std::string& step) {
  std::string name;
  for (std::size_t i = 0; i < step.size(); ++i) {
    if (step[i] == '*') {
      if (name.empty() ? step.substr(i + 1) != ".env" : name.ends_with('.'))
        name += name.empty() ? "example" : "local";
    } else if (const auto end = step.find(']', i + 2); step[i] == '[' && end != std::string::npos) {
      name += is_one_of(step[i + 1], "!^") ? '_' : step[i + 1];
      i = end;
    } else if (step[i] != '\\') {
      name += step[i] == '?' ? 'a' : step[i];
    }
  }
  return name;
}

}  // namespace

Strings example_commands(const CommandPattern& pattern) {
  if (pattern.form() == CommandPattern::Form::exact) return {pattern.text()};
  if (pattern.form() == CommandPattern::Form::prefix)
    return {pattern.text(), pattern.text() + " " + operand_after(pattern.text())};
  const Strings& pieces = pattern.wildcard().pieces();
  std::string text = pieces.front();
  if (text.empty()) {
    if (pieces[1].empty()) return {};
    // Only the start of a command can be a program's name.
    if (!js_search(R"(^[a-z][\w-]* \S)", pieces[1]))
      text = js_search(R"(^\s*\|)", pieces[1]) ? "curl " : "make ";
  }
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    const std::string& piece = pieces[i];
    const bool is_last = i + 1 == pieces.size() && piece.empty();
    if (is_last) {
      const bool is_open = text.ends_with('=') || (text.ends_with('/') && !text.ends_with(" /"));
      if (is_open) return {text + "example"};
      return {std::string(trim(text)), std::string(trim(text)) + " " + operand_after(text)};
    }
    const bool needs_word =
        (text.ends_with(' ') && js_search(R"(^[ |]|^\.(?!env))", piece)) || text.ends_with('=');
    const bool needs_operand = js_search(R"(^[\w-]+$)", text) && js_search(R"(^\s*\|)", piece);
    if (needs_word || needs_operand) text += (needs_operand ? " " : "") + operand_after(text);
    if (js_search(R"(^[\w-]+$)", text) && js_search(R"(^[\w.-])", piece)) text += ' ';
    text += piece;
  }
  return {text};
}

std::string example_path(const PathPattern& pattern, bool names_folder) {
  std::string path = pattern.root();
  for (const auto& step : pattern.steps()) {
    if (step != "**") path += "/" + filled_step(step);
  }
  if (!names_folder && !pattern.steps().empty() && pattern.steps().back() != "**") return path;
  return path + (path.ends_with("/.ssh")   ? "/id_rsa"
                 : path.ends_with("/.aws") ? "/credentials"
                                           : "/example.txt");
}

}  // namespace guardfuzz::permissions
