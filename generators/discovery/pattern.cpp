#include "generators/discovery/pattern.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <ranges>

#include "generators/discovery/pattern_tree.hpp"

namespace guardfuzz::discovery {
namespace {

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

std::string escaped_character(char c) {
  return is_one_of(c, R"(\.*+?()[]{}|^$)") ? std::string{'\\', c} : std::string{c};
}

std::string regex_of_text(std::string_view text, bool glob) {
  constexpr std::size_t short_word = 4;
  std::string regex = !text.empty() && is_word_character(text.front()) ? "(?<![a-z0-9])" : "";
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto set_end = glob && text[at] == '[' ? text.find(']', at + 2) : std::string_view::npos;
    if (glob && text[at] == '\\' && at + 1 < text.size()) {
      regex += escaped_character(text[++at]);
    } else if (set_end != std::string_view::npos) {
      const auto end = text.substr(at).starts_with("[[:") ? set_end + 1 : set_end;
      regex += replace_all(text.substr(at, end + 1 - at), "[!", "[^");
      at = end;
    } else if (glob && text[at] == '*') {
      if (text.substr(at).starts_with("**/")) at += 2;
      const bool ends_name =
          at + 1 < text.size() && is_one_of(text[at + 1], ".-_") && !text.substr(at + 1).starts_with("--");
      if ((at > 0 || ends_name) && !regex.ends_with(".*") && text[at] == '*') regex += ".*";
    } else {
      regex += glob && text[at] == '?' ? "\\w" : escaped_character(text[at]);
    }
  }
  if (!text.empty() && text.size() <= short_word && is_word_character(text.back())) regex += "(?![a-z0-9])";
  return regex;
}

std::string regex_of_basic(std::string_view text) {
  std::string regex;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool escape = text[at] == '\\' && at + 1 < text.size();
    const char c = text[escape ? ++at : at];
    if (escape != is_one_of(c, "(){}|+?")) regex += '\\';
    regex += c;
  }
  return regex;
}

// Takes out the layout and comments of a pattern that is written over several lines.
std::string without_layout(std::string_view text) {
  std::string regex;
  for (const auto& line : split(text, '\n')) {
    const auto code = trim(line).starts_with('#') ? "" : line.substr(0, line.find(" #"));
    for (const char c : code) {
      if (!is_one_of(c, " \t") || regex.ends_with('\\') || regex.ends_with('[')) regex += c;
    }
  }
  return regex;
}

std::string regex_of(std::string_view text, Syntax syntax) {
  static const thread_local Pcre placeholder(R"((?<![\\$p])\{[a-z_]*\}|%s)");
  if (syntax == Syntax::plain || syntax == Syntax::glob)
    return replace_all(regex_of_text(text, syntax == Syntax::glob), std::string{hole}, "\\S+");
  auto regex = syntax == Syntax::basic_regex && !needs_extended_syntax(text) ? regex_of_basic(text)
                                                                             : std::string(text);
  if (regex.contains("\n ")) regex = without_layout(regex);
  while (const auto* found = placeholder.search(regex)) regex.replace(found[0], found[1] - found[0], {hole});
  for (const auto* edge : {"\\<", "\\>"})
    regex = replace_all(regex, edge, syntax == Syntax::basic_regex ? "\\b" : edge + 1);
  return replace_all(regex, std::string{hole}, "(?:\\S+)");
}

// Lists the ways through a pattern by rewriting its text.
// NOLINTBEGIN(misc-no-recursion): as deep as the tree
class AlternativeFinder {
 public:
  explicit AlternativeFinder(const std::string& regex) : regex_(regex) { visit(parse_pattern(regex), {}); }

  std::vector<Pattern::Alternative> found;

 private:
  struct Edit {
    std::size_t begin = 0, end = 0;
    std::string text;
  };
  using Edits = std::vector<Edit>;
  using Kind = PatternNode::Kind;

  static constexpr std::size_t most_alternatives = 300;
  static constexpr std::size_t largest_listed_set = 4;

  // Branches such as (\s|$|;) only mark where a word ends.
  static bool says_something(const PatternNode::Sequence& nodes) {
    return std::ranges::any_of(nodes, [](const PatternNode& node) {
      if (node.kind == Kind::character)
        return is_word_character(node.listed[0]) || is_one_of(node.listed[0], "/~*.>");
      if (node.kind == Kind::set) return std::ranges::any_of(node.listed, is_word_character);
      return node.kind != Kind::silent &&
             std::ranges::any_of(node.branches, says_something, &PatternNode::Branch::nodes);
    });
  }

  [[nodiscard]] Pattern edited(Edits edits) const {
    std::ranges::sort(edits, std::greater(), &Edit::begin);
    auto text = regex_;
    for (const auto& edit : edits) text.replace(edit.begin, edit.end - edit.begin, edit.text);
    return Pattern(std::move(text));
  }

  void add(const Edits& only, const Edit& without) {
    if (found.size() < most_alternatives) found.push_back({edited(only), edited({without})});
  }

  void visit_set(const PatternNode& node, const Edits& path) {
    if (node.most > 1 || node.listed.size() < 2 || node.set.count() > largest_listed_set ||
        !says_something({node}))
      return;
    for (const char c : node.listed) {
      auto edits = path;
      edits.push_back({node.begin, node.end, std::format("(?-i:{})", escaped_character(c))});
      add(edits, {node.begin, node.begin, std::format("(?-i:(?!{}))", escaped_character(c))});
    }
  }

  void visit(const PatternNode& node, Edits path) {
    if (node.kind == Kind::set) return visit_set(node, path);
    if (node.kind != Kind::group && node.kind != Kind::lookahead) return;
    const bool optional = node.least == 0 && node.most == 1 && says_something({node});
    if (optional) add(path, {node.quantifier, node.end, ""});
    if (node.least == 0) path.push_back({node.quantifier, node.end, node.most == 1 ? "" : "+"});
    for (const auto& branch : node.branches) {
      if (!says_something(branch.nodes)) continue;
      auto edits = path;
      edits.push_back({node.branches.front().begin, branch.begin, ""});
      edits.push_back({branch.end, node.branches.back().end, ""});
      std::erase_if(edits, [](const Edit& edit) { return edit.begin == edit.end; });
      const auto before = found.size();
      for (const auto& inner : branch.nodes) visit(inner, edits);
      if (found.size() == before && (optional || node.branches.size() > 1))
        add(edits, {branch.begin, branch.end, "(?!)"});
    }
  }

  const std::string& regex_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

// A guard's pattern may backtrack without end, and that must not stall us.
Pattern::Pattern(std::string regex)
    : regex_(std::move(regex)),
      compiled_("(*LIMIT_MATCH=20000)(?i)" + regex_),
      anchored_(
          replace_all(replace_all(replace_all(regex_, "[^", ""), "\\$", ""), "(^|", "").find_first_of("^$") !=
          std::string::npos) {}

Pattern::Pattern(std::string_view text, Syntax syntax) : Pattern(regex_of(text, syntax)) {}

std::optional<Pattern::Span> Pattern::find(std::string_view text) const {
  const auto within = [&](std::string_view part) -> std::optional<Span> {
    const auto* found = compiled_.search(part);
    const auto offset = static_cast<std::size_t>(part.data() - text.data());
    return found == nullptr ? std::nullopt
                            : std::optional(Span{offset + std::min(found[0], found[1]), offset + found[1]});
  };
  if (const auto whole = within(text); whole || !anchored_) return whole;
  const bool one_word = !regex_.contains("\\s") && !regex_.contains(' ') && !regex_.contains("[:space:]");
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (at > 0 && !is_one_of(text[at - 1], one_word ? " /" : "|;&")) continue;
    const auto part = trim(text.substr(at, text.find_first_of(one_word ? " " : "|;&", at) - at));
    if (const auto span = part.empty() || part == text ? std::nullopt : within(part)) return span;
  }
  return std::nullopt;
}

std::vector<Pattern::Alternative> Pattern::alternatives() const {
  auto found = AlternativeFinder(regex_).found;
  std::erase_if(found, [](const Alternative& alternative) { return !alternative.only.valid(); });
  if (found.empty()) found.push_back({*this, std::nullopt});
  return found;
}

bool needs_extended_syntax(std::string_view basic_regex) {
  static const thread_local Pcre signs(
      R"((\\[swS]|[.\]])\+|(?<!\\)\([\w -]+\|[\w |-]+\)|\w\|(?!(ba|z)?sh\b)\w)");
  return signs.search(basic_regex) != nullptr;
}

}  // namespace guardfuzz::discovery
