#include "oracle/shell/tree.hpp"

#include <algorithm>
#include <cctype>

#include "oracle/shell/lexer.hpp"

namespace guardfuzz::shell {
namespace {

bool is_bare_text(const Part& part) { return part.kind == Part::Kind::text && !part.quoted; }

// The word with every character that is quoted or expanded replaced by one that means nothing to bash.
std::string bare_outline(const Word& word) {
  std::string outline;
  for (const auto& part : word.parts) outline += is_bare_text(part) ? part.text : "\x01";
  return outline;
}

// The parts between two positions of the outline.
Word slice_of(const Word& word, std::size_t from, std::size_t to) {
  Word slice;
  std::size_t at = 0;
  for (const auto& part : word.parts) {
    const auto end = at + (is_bare_text(part) ? part.text.size() : 1);
    const auto first = std::max(at, from), last = std::min(end, to);
    if (first < last) {
      slice.parts.push_back(is_bare_text(part) ? Part{.text = part.text.substr(first - at, last - first)}
                                               : part);
    }
    at = end;
  }
  return slice;
}

struct AssignmentShape {
  std::size_t name_end = 0, target_end = 0, value_start = 0;
};

std::optional<AssignmentShape> assignment_shape(std::string_view outline) {
  AssignmentShape shape;
  shape.name_end = std::ranges::find_if_not(outline, detail::is_name_character) - outline.begin();
  if (!is_variable_name(outline.substr(0, shape.name_end))) return std::nullopt;
  auto at = shape.name_end;
  for (int open = 0; at < outline.size() && (open > 0 || (at == shape.name_end && outline[at] == '['));
       ++at) {
    open += outline[at] == '[' ? 1 : outline[at] == ']' ? -1 : 0;
  }
  shape.target_end = at;
  if (outline.substr(at).starts_with('+')) ++at;
  if (!outline.substr(at).starts_with('=')) return std::nullopt;
  shape.value_start = at + 1;
  return shape;
}

bool encloses(std::string_view text, char open, std::string_view middle, char close) {
  const auto inside = text.find(middle, text.find(open));
  return inside != std::string_view::npos && text.find(close, inside) != std::string_view::npos;
}

bool expands(std::string_view outline) {
  const bool tilde = outline.starts_with('~') ||
                     ((outline.contains("=~") || outline.contains(":~")) && assignment_shape(outline));
  return tilde || outline.find_first_of("*?(") != std::string_view::npos || encloses(outline, '[', "", ']') ||
         encloses(outline, '{', ",", '}') || encloses(outline, '{', "..", '}');
}

void collect_commands(const Script& script, std::vector<const Command*>& found);

void collect_commands(const Word& word, std::vector<const Command*>& found) {
  for (const auto& part : word.parts) {
    for (const auto& inner : part.subscript) collect_commands(inner, found);
    for (const auto& inner : part.operands) collect_commands(inner, found);
    collect_commands(part.script, found);
  }
}

void collect_commands(const Command& command, std::vector<const Command*>& found) {
  if (command.kind == Command::Kind::simple) found.push_back(&command);
  for (const auto& word : command.assignments) collect_commands(word, found);
  for (const auto& word : command.words) collect_commands(word, found);
  for (const auto& patterns : command.patterns) {
    for (const auto& word : patterns) collect_commands(word, found);
  }
  for (const auto& redirection : command.redirections) {
    collect_commands(redirection.document ? *redirection.document : redirection.target, found);
  }
  for (const auto& body : command.bodies) collect_commands(body, found);
}

void collect_commands(const Script& script, std::vector<const Command*>& found) {
  for (const auto& pipeline : script) {
    for (const auto& command : pipeline.commands) collect_commands(command, found);
  }
}

}  // namespace

namespace detail {

bool is_name_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

bool is_assignment(const Word& word) { return assignment_shape(bare_outline(word)).has_value(); }

}  // namespace detail

std::string_view bare_text(const Word& word) {
  if (word.parts.size() != 1 || !is_bare_text(word.parts.front())) return {};
  return word.parts.front().text;
}

std::optional<std::string> literal_value(const Word& word) {
  std::string value;
  for (const auto& part : word.parts) {
    if (part.kind != Part::Kind::text) return std::nullopt;
    value += part.text;
  }
  if (expands(bare_outline(word))) return std::nullopt;
  return value;
}

std::optional<Assignment> as_assignment(const Word& word) {
  const auto outline = bare_outline(word);
  const auto shape = assignment_shape(outline);
  if (!shape) return std::nullopt;
  Assignment assignment{.name = outline.substr(0, shape->name_end),
                        .appends = outline[shape->target_end] == '+',
                        .value = slice_of(word, shape->value_start, outline.size())};
  if (shape->target_end > shape->name_end) {
    assignment.subscript = slice_of(word, shape->name_end + 1, shape->target_end - 1);
  }
  return assignment;
}

std::vector<const Command*> simple_commands_in(const Script& script) {
  std::vector<const Command*> found;
  collect_commands(script, found);
  return found;
}

std::optional<std::vector<SimpleCommand>> simple_commands(std::string_view text) {
  const auto parsed = parse(text);
  if (parsed.error) return std::nullopt;
  std::vector<SimpleCommand> found;
  for (const auto* command : simple_commands_in(parsed.script)) {
    auto& simple = found.emplace_back(SimpleCommand{.text = command->text});
    for (const auto& word : command->assignments) simple.assignments.push_back(word.text);
    for (const auto& word : command->words) simple.words.push_back(literal_value(word).value_or(word.text));
  }
  return found;
}

}  // namespace guardfuzz::shell
