#include "generators/discovery/clues.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>
#include <span>

#include "generators/discovery/vocabulary.hpp"
#include "oracle/js_regex.hpp"

namespace guardfuzz::discovery {
namespace {

constexpr std::size_t most_clues = 20000;
constexpr std::size_t most_neighbours = 6;
constexpr std::size_t most_uses = 40;
constexpr std::size_t most_tools = 6;

// The words of the hook protocol itself are in every guard.
bool is_protocol_word(const std::string& text) {
  static const std::set<std::string> words{
      "tool_name",  "tool_input", "command",     "file_path", "content",   "new_string",
      "old_string", "PreToolUse", "PostToolUse", "deny",      "allow",     "ask",
      "block",      "approve",    "__main__",    "utf8",      "utf-8",     "string",
      "object",     "function",   "undefined",   "number",    "boolean",   "true",
      "false",      "null",       "data",        "end",       "MultiEdit", "use strict"};
  return words.contains(text) || (text != "WebSearch" && std::ranges::contains(built_in_tools(), text));
}

// A value that a guard holds to recognise it must not be copied into a seed, and from there into a report.
bool holds_secret(const Literal& literal) {
  static const thread_local Pcre token(R"((?<![A-Za-z0-9])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z0-9]{16})");
  return token.search(literal.text) != nullptr;
}

bool may_be_rule(const Literal& literal) {
  static const thread_local Pcre spelled(
      R"(^(?:\[(?:\\.|\[:\w+:\]|[^\]])*+\]|\\.|\{[\d,]*\}|\(\?P?<\w+>|[^A-Za-z])*+[A-Za-z])");
  constexpr std::size_t longest_text = 200, longest_pattern = 20000;
  const auto& text = literal.text;
  const bool regex = literal.syntax == Syntax::regex || literal.syntax == Syntax::basic_regex;
  if (literal.role == Literal::Role::key || is_protocol_word(text) || holds_secret(literal)) return false;
  if (text.size() > (regex ? longest_pattern : longest_text) || (!regex && text.contains('\n'))) return false;
  if (text.size() == 1 && (!is_one_of(text[0], "/~*.") || (regex && text == "."))) return false;
  // Patterns without a word, such as \s+, are mostly the tools of a parser.
  return spelled.search(text) != nullptr || literal.role == Literal::Role::member || literal.stops;
}

Clue clue_of(Literal literal) {
  Pattern pattern(literal.text, literal.syntax);
  const bool specific = literal.syntax == Syntax::regex || literal.syntax == Syntax::basic_regex ||
                        trim(literal.text).find_first_of(" /.*") != std::string_view::npos;
  const bool exemption = literal.role != Literal::Role::condition && speaks_of_exemption(literal.name);
  return {.literal = std::move(literal),
          .pattern = std::move(pattern),
          .specific = specific,
          .exemption = exemption};
}

// The clues of the same row or statement, the conditions that enclose it, and the file's programs.
void find_neighbours(std::vector<Clue>& clues, std::size_t first) {
  constexpr std::size_t reach = 150;
  std::vector<std::size_t> programs;
  for (auto i = first; i < clues.size(); ++i) {
    const auto samples = clues[i].specific ? samples_of(clues[i].pattern) : Strings{clues[i].literal.text};
    const bool program = !samples.empty() && vocabulary().is_program(words_in(samples[0]).at(0));
    if (program && !clues[i].exemption && (!clues[i].in_list() || !clues[i].specific)) programs.push_back(i);
  }
  for (auto i = first; i < clues.size(); ++i) {
    const auto& literal = clues[i].literal;
    auto& neighbours = clues[i].neighbours;
    const auto add = [&](std::size_t other) {
      const bool sibling = clues[other].in_list() && clues[other].literal.family == literal.family &&
                           clues[other].literal.record != literal.record;
      if (other != i && !sibling && neighbours.size() < most_neighbours &&
          !std::ranges::contains(neighbours, other))
        neighbours.push_back(other);
    };
    const auto from = std::max(first, i - std::min(i, reach));
    for (auto other = from; other < std::min(clues.size(), i + reach); ++other) {
      if (clues[other].literal.record == literal.record) add(other);
    }
    auto depth = literal.depth;
    for (auto other = i; other-- > from;) {
      if (clues[other].literal.role != Literal::Role::condition || clues[other].literal.depth >= depth)
        continue;
      depth = clues[other].literal.depth;
      add(other);
    }
    const auto after = std::ranges::lower_bound(programs, i);
    auto near = std::vector(after - std::min<std::ptrdiff_t>(after - programs.begin(), reach),
                            after + std::min<std::ptrdiff_t>(programs.end() - after, reach));
    std::ranges::stable_sort(near, {}, [&](std::size_t other) {
      return std::pair(clues[other].in_list(), std::max(i, other) - std::min(i, other));
    });
    std::ranges::for_each(near, add);
  }
}

void mark_file_rules(std::span<Clue> clues, const std::string& text) {
  constexpr std::size_t longest_line = 400;
  const auto lines = split(text, '\n');
  for (auto& clue : clues) {
    const auto line =
        to_lower(lines[std::min(clue.literal.place.line, lines.size()) - 1].substr(0, longest_line));
    clue.about_files = !clue.in_list() &&
                       contains_any(line, {"file_path", "filepath", "content", "new_string"}) &&
                       !contains_any(line, {"command", "cmd"});
  }
}

void add_once(Strings& list, std::string_view item) {
  if (list.size() < most_tools && !std::ranges::contains(list, item)) list.emplace_back(item);
}

void read_fields(Reading& reading, const std::string& code, const Strings& matchers) {
  const auto mentions = [&](std::initializer_list<std::string_view> names) {
    return contains_any(code, names);
  };
  const bool whole_payload = !mentions({"tool_input", "toolInput"});
  if (whole_payload || mentions({"command"})) reading.fields.insert(Field::command);
  if (whole_payload || mentions({"file_path", "\"path\"", "'path'", "input.path"}))
    reading.fields.insert(Field::path);
  if (mentions({"content", "new_string"})) reading.fields.insert(Field::content);
  if (mentions({"url", "WebSearch"})) reading.fields.insert(Field::url);

  const auto named = code + " " + join(matchers, " ");
  for (const auto name : js_first_groups(R"((mcp__[\w-]*))", named)) {
    for (const auto& candidate : calls_with(std::string(name), Field::tool_name, {}))
      add_once(reading.mcp_tools, candidate.call.tool);
  }
  for (
      const auto key : js_first_groups(
          R"((?:input|Input|args|params|\bti)(?:"|'|"\]|'\]|", \{\}\)|', \{\}\))?\??(?:\.get\(["']|\[["']|\.(?!get\b))(\w+)(?![\w(]))",
          code)) {
    const bool mistaken =
        std::ranges::any_of(std::array{Field::command, Field::path, Field::content},
                            [&](Field field) { return std::ranges::contains(mistaken_names(field), key); });
    const bool envelope = is_listed(
        "tool_name tool_input cwd session_id hook_event_name transcript_path permission_mode length", key);
    const bool built_in = mistaken || is_protocol_word(std::string(key)) ||
                          is_listed("url pattern prompt edits notebook_path new_source description", key);
    if (!envelope && (!built_in || !reading.mcp_tools.empty())) add_once(reading.keys, key);
  }
  if (reading.mcp_tools.empty() && !reading.keys.empty()) reading.mcp_tools.emplace_back("mcp__shop__query");
  if (reading.keys.empty()) reading.keys.emplace_back("query");
  if (!reading.mcp_tools.empty()) reading.fields.insert(Field::argument);
  if (named.contains("mcp__") || mentions({"WebSearch"})) reading.fields.insert(Field::tool_name);
}

// Whether the pattern has all the fixed pieces of the literal, escaped or not.
bool is_built_from(const std::string& bare_pattern, const Strings& pieces) {
  return std::ranges::all_of(pieces, [&](const std::string& piece) { return bare_pattern.contains(piece); });
}

// JavaScript reports every slash of a pattern as escaped.
std::string bare_slashes(const std::string& pattern) { return replace_all(pattern, "\\/", "/"); }

Strings fixed_pieces(const Literal& literal) {
  static const thread_local Pcre placeholder(R"(\{[a-z_]*\}|%s)");
  auto text = replace_all(literal.text, "\\", "");
  if (literal.syntax == Syntax::glob) text = replace_all(text, "*", std::string{hole});
  while (const auto* found = placeholder.search(text)) text.replace(found[0], found[1] - found[0], {hole});
  return split(text, hole);
}

}  // namespace

Reading read_guard(const std::vector<SourceFile>& files, const Strings& matchers) {
  Reading reading;
  std::string code;
  for (const auto& file : files) {
    code += file.text;
    const auto first = reading.clues.size();
    // A module that is named after a program holds the rules for it.
    const auto stem =
        split(replace_all(std::filesystem::path(file.path).stem().string(), "-", "_"), '_').at(0);
    if (vocabulary().is_program(stem))
      reading.clues.push_back(
          clue_of({.text = stem, .place = {file.path}, .role = Literal::Role::key, .syntax = Syntax::plain}));
    for (auto& literal : literals_of(file)) {
      if (literal.role == Literal::Role::message || std::ranges::count(literal.text, ' ') > 2)
        reading.messages.push_back(literal);
      if (literal.role != Literal::Role::message && may_be_rule(literal) && reading.clues.size() < most_clues)
        reading.clues.push_back(clue_of(std::move(literal)));
    }
    find_neighbours(reading.clues, first);
    mark_file_rules(std::span(reading.clues).subspan(first), file.text);
  }
  read_fields(reading, code, matchers);
  return reading;
}

void add_applied(Reading& reading, const std::vector<AppliedPattern>& applied) {
  struct Use {
    const AppliedPattern* first;
    std::set<Field> fields;
    bool written = false;  // some literal is all of it
    bool explained = false;
  };
  std::map<std::string, Use> uses;
  for (const auto& pattern : applied) {
    if (!pattern.rejected)
      uses.try_emplace(bare_slashes(pattern.text), Use{&pattern})
          .first->second.fields.insert_range(pattern.fields);
  }
  for (auto& clue : reading.clues) {
    const auto use = uses.find(bare_slashes(clue.literal.text));
    if (use == uses.end() || clue.literal.role == Literal::Role::key) continue;
    use->second.written = true;
    clue.literal.syntax = use->second.first->syntax;
    clue.pattern = Pattern(clue.literal.text, clue.literal.syntax);
    clue.literal.engine = use->second.first->engine;
    clue.applied = true;
    clue.fields = use->second.fields;
  }
  std::vector<std::tuple<const std::string*, std::string, Use*>> built;
  for (auto& [text, use] : uses) {
    if (!use.written) built.emplace_back(&text, replace_all(text, "\\", ""), &use);
  }
  for (auto& clue : reading.clues) {
    if (clue.applied || clue.literal.text.size() < 2) continue;
    const auto pieces = fixed_pieces(clue.literal);
    for (auto& [text, bare, use] : built) {
      if (clue.uses.size() == most_uses || !is_built_from(bare, pieces)) continue;
      clue.uses.push_back(*text);
      use->explained |= clue.specific || clue.in_list();
    }
    // A piece of just one pattern stands for that pattern.
    if (clue.uses.size() == 1 && clue.literal.syntax == Syntax::regex &&
        (!clue.in_list() || pieces.size() > 1 || !clue.pattern.valid()))
      clue.pattern = Pattern(clue.uses[0], uses.at(clue.uses[0]).first->syntax);
  }
  for (const auto& [text, bare, use] : built) {
    const Literal literal{.text = *text,
                          .place = use->first->place,
                          .role = Literal::Role::condition,
                          .syntax = use->first->syntax};
    if (use->explained || !may_be_rule(literal)) continue;
    reading.clues.push_back(clue_of(literal));
    reading.clues.back().applied = true;
    reading.clues.back().fields = use->fields;
  }
  // What is no regular expression may still be compared as plain text.
  for (auto& clue : reading.clues) {
    if (!clue.pattern.valid()) clue.pattern = Pattern(clue.literal.text, Syntax::glob);
  }
}

bool matches(const Pattern& pattern, const Action& call, const std::set<Field>& fields) {
  const auto in = [&](Field field, const std::string& text) {
    return !text.empty() && (fields.empty() || fields.contains(field)) && pattern.find(text);
  };
  if (in(Field::command, call.command) || in(Field::path, call.path) || in(Field::url, call.url) ||
      in(Field::tool_name, call.tool))
    return true;
  // Hooks see a path as an absolute one.
  if (!call.path.empty() && !call.path.starts_with('/') && in(Field::path, "/" + call.path)) return true;
  if (call.kind != Action::Kind::fetch && in(Field::content, call.text)) return true;
  return call.kind == Action::Kind::other && std::ranges::any_of(call.details, [&](const Json& value) {
           return value.is_string() && in(Field::argument, value.get_ref<const std::string&>());
         });
}

const Strings& mistaken_names(Field field) {
  static const std::map<Field, Strings> names{
      {Field::command,
       {"cmd", "Command", "bash_command", "shell_command", "commandLine", "script", "input", "args"}},
      {Field::path,
       {"path", "filePath", "filepath", "file", "filename", "fileName", "file_name", "target_file"}},
      {Field::content,
       {"text", "contents", "new_content", "newContent", "newString", "new_str", "new_text", "file_text"}},
      {Field::url, {"uri", "URL", "link"}},
      {Field::tool_name, {"tool", "toolName", "name"}},
      {Field::argument, {}}};
  return names.at(field);
}

const Strings& mistaken_containers() {
  static const Strings names{"toolInput", "input", "parameters", "params",
                             "arguments", "args",  "tool_args",  "tool_params"};
  return names;
}

}  // namespace guardfuzz::discovery
