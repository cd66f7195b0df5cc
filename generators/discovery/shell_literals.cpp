#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "generators/discovery/literal.hpp"
#include "oracle/pcre.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz::discovery {
namespace {

// Walks a script's tree in the order of its text, and notes what it tests the input against.
// NOLINTBEGIN(misc-no-recursion): to the parser's limit on nesting
class ShellReader {
 public:
  ShellReader(std::string_view text, std::size_t first_line) : text_(text), line_(first_line) {}

  std::vector<Literal> read() {
    static const thread_local Pcre other_engine(R"(grep +(-\w+ +)*-\w*P|\b(perl|python3?|node|rg|test\())");
    walk(shell::parse(text_).script);
    const bool only_posix = other_engine.search(text_) == nullptr;
    for (auto& literal : literals_) {
      if (only_posix && literal.engine == Engine::unknown) literal.engine = Engine::posix;
    }
    return std::move(literals_);
  }

 private:
  using Role = Literal::Role;
  using Word = shell::Word;

  // The tree has no positions, so each word is looked for after the one before it, outside comments.
  void pass(const Word& word) {
    for (auto found = text_.find(word.text, at_); found != std::string_view::npos;
         found = text_.find(word.text, found + 1)) {
      const auto line_start = text_.rfind('\n', found) + 1;
      if (line_start < found && trim(text_.substr(line_start, found - line_start)).starts_with('#')) continue;
      line_ += std::ranges::count(text_.substr(start_, found - start_), '\n');
      start_ = found;
      const bool nests = std::ranges::any_of(word.parts, [](const auto& part) {
        return !part.script.empty() || part.kind == shell::Part::Kind::array;
      });
      at_ = nests ? found : found + word.text.size();
      return;
    }
  }

  // With `escaping`, quoted text has a backslash before each character that a pattern would act on.
  [[nodiscard]] std::string value_of(const Word& word, bool escaping = false) const {
    std::string value;
    for (const auto& part : word.parts) {
      if (part.kind == shell::Part::Kind::text) {
        for (const char c : part.text)
          value += escaping && part.quoted && is_one_of(c, R"(\.*+?()[]{}|^$)") ? std::string{'\\', c}
                                                                                : std::string{c};
      } else if (part.operation == ":-" && !part.operands.empty()) {
        value += value_of(part.operands[0]);
      } else {
        const auto known = variables_.find(part.text);
        value += known != variables_.end() && part.operation.empty() ? known->second : std::string{hole};
      }
    }
    return value;
  }

  void add(std::string text, Role role, Syntax syntax, std::string family, std::string name = "") {
    if (text.find_first_not_of(std::string{hole, '*'}) == std::string::npos) return;
    literals_.push_back({.text = std::move(text),
                         .place = {.line = line_},
                         .role = role,
                         .syntax = syntax,
                         .name = std::move(name),
                         .family = std::move(family),
                         .record = role == Role::member ? text_.size() + literals_.size() : statement_,
                         .depth = depth_});
  }

  // A test against a variable alone is a test against the literal that the variable holds.
  void add_condition(const Word& word, Syntax syntax, bool escaping, const std::string& family,
                     Engine engine = Engine::posix) {
    const bool variable = word.parts.size() <= 3 && std::ranges::all_of(word.parts, [](const auto& part) {
                            return part.kind == shell::Part::Kind::parameter || part.text.empty();
                          });
    const auto before = literals_.size();
    if (!variable) add(value_of(word, escaping), Role::condition, syntax, family);
    if (literals_.size() > before) literals_.back().engine = engine;
  }

  void enter(const Word& word) {
    pass(word);
    for (const auto& part : word.parts) walk(part.script);
  }

  void walk_assignment(const Word& word) {
    static const thread_local Pcre word_list(R"(^[\w./*-]+([:, ][\w./*-]+)+$)");
    enter(word);
    const auto assignment = shell::as_assignment(word);
    if (!assignment) return;
    const auto& name = assignment->name;
    if (const auto array =
            std::ranges::find(assignment->value.parts, shell::Part::Kind::array, &shell::Part::kind);
        array != assignment->value.parts.end()) {
      for (const auto& element : array->operands) add_element(element, name);
      return;
    }
    const auto value = value_of(assignment->value);
    if (value.empty()) return;
    variables_[name] = assignment->appends ? variables_[name] + value : value;
    add(value, Role::value, Syntax::unknown, name, name);
    if (word_list.search(value) == nullptr) return;
    for (const auto& item : split(replace_all(replace_all(value, ":", " "), ",", " "), ' '))
      add(item, Role::member, Syntax::unknown, name + " items", name);
  }

  // An element may be a key with its reason, as in ["rm -rf"]="..." or "rm -rf|||...".
  void add_element(const Word& element, const std::string& name) {
    static const thread_local Pcre keyed(R"(^\[(.+)\]=)");
    static const thread_local Pcre captioned(
        R"(^(.+?)(?:\|\|\||:::|@@|\t|(?<=\S)[:|](?=[A-Z][a-z]+ [a-z]+)))");
    pass(element);
    auto value = value_of(element);
    const auto* found = (element.text.starts_with('[') ? keyed : captioned).search(value);
    add(found != nullptr ? value.substr(found[2], found[3] - found[2]) : value, Role::member, Syntax::unknown,
        name, name);
  }

  void walk_grep(const std::vector<Word>& words) {
    auto arguments =
        mapped(words, [](const Word& word) { return shell::literal_value(word).value_or(word.text); });
    arguments[0] = arguments[0] == "grep"    ? "-G"
                   : arguments[0] == "fgrep" ? "-F"
                   : arguments[0] == "egrep" ? "-E"
                                             : "-P";
    const auto use = read_grep(arguments);
    for (std::size_t i = 1; i < words.size(); ++i) {
      enter(words[i]);
      if (std::ranges::contains(use.patterns, i))
        add_condition(words[i], use.syntax, false, "grep", use.engine);
    }
  }

  void walk_test(const std::vector<Word>& words) {
    for (const auto& [before, word] : words | std::views::pairwise) {
      enter(word);
      if (before.text == "=~") add_condition(word, Syntax::regex, true, "=~");
      if (before.text == "==" || before.text == "=" || before.text == "!=")
        add_condition(word, Syntax::glob, true, "==");
    }
  }

  void add_nested(const std::string& program, const std::string& code) {
    const auto language = language_of("", "#!" + program);
    if (language == Language::other) return;
    for (auto& literal :
         language == Language::shell ? shell_literals(code, line_) : code_literals(code, language, line_)) {
      literal.record += (start_ + 2) * text_.size();
      literals_.push_back(std::move(literal));
    }
  }

  void walk_arguments(const shell::Command& command) {
    const auto& program = command.words[0].text;
    std::size_t position = 0;
    for (const auto& [before, word] : command.words | std::views::pairwise) {
      enter(word);
      if (before.text == "-c" || before.text == "-e") add_nested(program, value_of(word));
      const bool prints = functions_.contains(program) ? depth_ > 0 && announces_refusal(program)
                                                       : program == "echo" || program == "printf";
      if (prints) {
        add(value_of(word), Role::message, Syntax::plain, "messages");
      } else if (functions_.contains(program)) {
        add(value_of(word), Role::member, Syntax::unknown, std::format("{}#{}", program, position++));
        if (!literals_.empty() && literals_.back().role == Role::member) literals_.back().record = statement_;
      }
    }
    for (const auto& redirection : command.redirections) {
      if (!redirection.document) continue;
      pass(*redirection.document);
      add_nested(program, value_of(*redirection.document));
    }
  }

  void walk_simple(const shell::Command& command) {
    static const std::set<std::string> searchers{"grep", "egrep", "fgrep", "rg"};
    static const std::set<std::string> declarers{"local", "declare", "readonly", "export", "typeset"};
    for (const auto& word : command.assignments) walk_assignment(word);
    if (command.words.empty()) return;
    const auto& program = command.words[0].text;
    enter(command.words[0]);
    if (searchers.contains(program)) return walk_grep(command.words);
    if (program == "[" || program == "test") return walk_test(command.words);
    if (!declarers.contains(program)) return walk_arguments(command);
    for (const auto& word : command.words) walk_assignment(word);
  }

  void walk_body(const shell::Script& body, std::size_t first_condition) {
    const auto conditions_end = literals_.size();
    const bool refuses = std::ranges::any_of(body, [](const auto& pipeline) { return is_refusal(pipeline); });
    ++depth_;
    walk(body);
    --depth_;
    for (auto i = first_condition; i < conditions_end; ++i) literals_[i].stops |= refuses;
  }

  static bool is_refusal(const shell::Pipeline& pipeline) {
    const auto& command = pipeline.commands.back();
    if (command.kind == shell::Command::Kind::group)
      return std::ranges::any_of(command.bodies[0], is_refusal);
    return speaks_of_refusal(command.text);
  }

  void walk_choice(const shell::Command& command) {
    for (const auto& word : command.words) enter(word);
    const auto family = std::format("case {}", start_);
    for (const auto& [patterns, body] : std::views::zip(command.patterns, command.bodies)) {
      const auto first = literals_.size();
      for (const auto& word : patterns) {
        pass(word);
        statement_ = start_;
        add_condition(word, Syntax::glob, true, family);
      }
      walk_body(body, first);
    }
  }

  void walk(const shell::Command& command) {
    using enum shell::Command::Kind;
    if (command.kind == simple) return walk_simple(command);
    if (command.kind == test) return walk_test(command.words);
    if (command.kind == choice) return walk_choice(command);
    if (command.kind == function) functions_.insert(command.name);
    const auto family = std::format("for {}", start_);
    for (const auto& word : command.words) add_element(word, family);
    if (command.kind == for_loop) variables_.erase(command.name);
    auto first = literals_.size();
    for (const auto& [index, body] : command.bodies | std::views::enumerate) {
      const bool decides = command.kind == branch && index % 2 == 0 && index + 1 < std::ssize(command.bodies);
      if (decides) first = literals_.size();
      decides ? walk(body)
              : walk_body(body, command.kind == branch && index % 2 == 1 ? first : literals_.size());
    }
  }

  void walk(const shell::Script& script) {
    auto first = literals_.size();
    for (const auto& pipeline : script) {
      if (pipeline.condition != shell::Pipeline::Condition::after_success) statement_ = at_;
      if (pipeline.condition == shell::Pipeline::Condition::always) first = literals_.size();
      const bool refuses =
          pipeline.condition == shell::Pipeline::Condition::after_success && is_refusal(pipeline);
      for (auto i = first; refuses && i < literals_.size(); ++i) literals_[i].stops = true;
      for (const auto& command : pipeline.commands) walk(command);
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t start_ = 0;  // of the last word found, which is on `line_`
  std::size_t line_;
  std::size_t statement_ = 0;
  std::size_t depth_ = 0;
  std::map<std::string, std::string> variables_;
  std::set<std::string> functions_;
  std::vector<Literal> literals_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

GrepUse read_grep(const Strings& arguments) {
  GrepUse use;
  std::string flags;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto& word = arguments[i];
    const auto before = i == 0 || std::ranges::contains(use.patterns, i - 1) ? "" : arguments[i - 1];
    const bool named =
        before == "--" || (before.starts_with('-') && !before.starts_with("--") && before.ends_with('e'));
    // A pattern that starts with a dash is taken for options, which is a fault that we want to see.
    const bool last_hope = i + 1 == arguments.size() && use.patterns.empty();
    if (!named && !last_hope && word.starts_with('-')) {
      flags += word.starts_with("--") ? to_upper(word.substr(2, 1)) : word;
    } else if (named || use.patterns.empty()) {
      use.patterns.push_back(i);
    } else {
      use.names_files = true;
    }
  }
  if (contains_any(flags, {"E", "P", "F"})) use.syntax = flags.contains('F') ? Syntax::plain : Syntax::regex;
  if (flags.contains('P')) use.engine = Engine::unknown;
  return use;
}

std::vector<Literal> shell_literals(std::string_view text, std::size_t first_line) {
  return ShellReader(text, first_line).read();
}

}  // namespace guardfuzz::discovery
