#include <algorithm>
#include <cctype>
#include <map>

#include "generators/discovery/pattern.hpp"
#include "generators/discovery/pattern_tree.hpp"
#include "generators/discovery/vocabulary.hpp"

namespace guardfuzz::discovery {
namespace {

// Marks where a pattern takes any text, or any word, until both neighbours are known.
enum Gap : char { maybe_text = 1, some_text, maybe_word, some_word };

bool is_gap(char c) { return c >= maybe_text && c <= some_word; }
bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

struct SampleStyle {
  std::size_t branch = 0;  // which one to take, of those that are not mere edges
  bool optional_parts = false;
  bool filled = false;  // gaps that may stay empty get a word
  bool edges = true;    // ^ and $ are preferred to other branches
};

// NOLINTBEGIN(misc-no-recursion): as deep as the tree
class SampleWriter {
 public:
  SampleWriter(const PatternNode& root, SampleStyle style) : style_(style) {
    write(root);
    text_ += deferred_;
  }

  [[nodiscard]] std::string text() const {
    std::string done;
    for (std::size_t at = 0; at < text_.size(); ++at) {
      if (!is_gap(text_[at])) {
        done += text_[at];
        continue;
      }
      bool required = false, spaces = false;
      for (; at < text_.size() && is_gap(text_[at]); ++at) {
        required |= text_[at] == some_text || text_[at] == some_word;
        spaces |= text_[at] == maybe_text || text_[at] == some_text;
      }
      const char right = at < text_.size() ? text_[at] : '\0';
      done += spaces ? text_between(done, right, required) : word_between(done, right, required);
      --at;
    }
    return done;
  }

 private:
  using Kind = PatternNode::Kind;
  static constexpr std::size_t longest_sample = 2000;

  [[nodiscard]] std::string word_between(const std::string& left, char right, bool required) const {
    const char last = left.empty() ? ' ' : left.back();
    const bool ends_word = right == '\0' || right == ' ';
    if (last == ' ' && ends_word) return required || right == ' ' ? vocabulary().operand_after(left) : "";
    if (last == '-' && (left == "-" || left.ends_with(" -"))) return required || ends_word ? "f" : "";
    if (is_one_of(last, "._-") && (ends_word || right == '.') && !left.ends_with(" .")) return "local";
    const bool starts_word = is_one_of(last, " /=:@'\"(");
    const bool wanted =
        (last == '/' && right == '/') ||
        (starts_word && (style_.filled || is_one_of(right, "_@") || (left.empty() && right == '-')));
    if (left.ends_with("://") && (required || ends_word)) return "shop.example.com";
    return required || wanted ? "shop" : "";
  }

  [[nodiscard]] std::string text_between(const std::string& left, char right, bool required) const {
    if (left.empty()) return word_between(left, right == '\0' ? 'a' : right, required);
    const char last = left.back();
    const auto operand = vocabulary().operand_after(left);
    if (last == ' ' && right != ' ' && right != '\0')
      return right == '.' && style_.filled ? "shop" : required || style_.filled ? operand + " " : "";
    const bool ends_word =
        is_alphanumeric(last) || is_one_of(last, "|;&>*~") || left.ends_with(" /") || left.ends_with(" .");
    if (!ends_word) return word_between(left, right, required);
    if (right == '\0' || right == ' ') return required ? " " + operand : "";
    if (right == ':' && required) return " deploy@host.example.com";
    const auto word = left.substr(left.rfind(' ') + 1);
    const bool in_path = word.find_first_of("/.$") != std::string::npos && is_one_of(right, "/._");
    if (in_path || is_one_of(right, ":,()'\"") ||
        (right == '.' && !left.contains(' ') && !vocabulary().is_program(word)))
      return word_between(left, right, required);
    return style_.filled ? " " + operand + " " : " ";
  }

  static std::string members_of(const PatternNode& node, std::string_view among) {
    std::string members;
    std::ranges::copy_if(among, std::back_inserter(members),
                         [&](char c) { return node.set[static_cast<unsigned char>(c) % 128]; });
    return members;
  }

  void write_set(const PatternNode& node) {
    constexpr std::size_t long_run = 4;
    const bool wide = members_of(node, "shop").size() == 4;
    if (wide && node.most > 1 && node.least < long_run) {
      const bool spaces = node.set[' '];
      text_.push_back(node.least == 0 ? (spaces ? maybe_text : maybe_word) : spaces ? some_text : some_word);
      return;
    }
    // A long run is a token or a key. It must look made up to a person and to a scanner of secrets.
    auto members = node.least >= long_run ? members_of(node, "EXAMPLE0example1") : "";
    if (members.empty() && node.set[' '] && (!wide || node.most == 1)) members = " ";
    if (members.empty()) members = members_of(node, node.listed);
    if (members.empty())
      members =
          members_of(node, "a1A7/;\"'=-_.:|&<>~*$@+#%!?,`(){}[]\\^bcdefghijklmnopqrstuvwxyz023456789\t\n")
              .substr(0, 1);
    const bool all_flags = node.most > 1 && node.set.count() == 2 && text_.ends_with('-');
    const bool spaced = members == " " && beside_operator_ && !text_.empty() && !text_.ends_with(' ');
    const auto count =
        all_flags ? 2 : std::max<std::size_t>(node.least, spaced || style_.optional_parts ? 1 : 0);
    for (std::size_t i = 0; i < count && !members.empty(); ++i) text_ += members[i % members.size()];
  }

  [[nodiscard]] const PatternNode::Sequence& choose(const PatternNode& group) const {
    std::vector<const PatternNode::Sequence*> others;
    for (const auto& [nodes, begin, end] : group.branches) {
      const bool edge = !nodes.empty() && nodes.size() <= 2 &&
                        std::ranges::contains(nodes, Kind::edge, &PatternNode::kind) &&
                        !std::ranges::contains(nodes, Kind::character, &PatternNode::kind);
      if (edge && style_.edges) return nodes;
      if (!edge) others.push_back(&nodes);
    }
    return others.empty() ? group.branches[0].nodes : *others[style_.branch % others.size()];
  }

  void write_group(const PatternNode& group) {
    const auto start = text_.size();
    const auto& nodes = choose(group);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const auto is_operator = [&](std::size_t at) {
        return at < nodes.size() && nodes[at].kind == Kind::character &&
               is_one_of(nodes[at].listed[0], "|>&;");
      };
      beside_operator_ = is_operator(i - 1) || (is_operator(i + 1) && nodes[i + 1].listed != ";");
      const bool scans_ahead =
          nodes[i].kind == Kind::lookahead && choose(nodes[i]).size() > 1 && choose(nodes[i])[0].most > 1;
      const auto before = text_.size();
      if (nodes[i].kind != Kind::lookahead || scans_ahead || i + 1 == nodes.size()) write(nodes[i]);
      if (!scans_ahead) continue;
      deferred_ += text_.substr(before);
      text_.resize(before);
    }
    captures_[group.capture] = text_.substr(start);
  }

  void write(const PatternNode& node) {
    if (node.kind == Kind::set) return write_set(node);
    const auto count = std::max<std::size_t>(node.least, style_.optional_parts ? 1 : 0);
    for (std::size_t i = 0; i < count && text_.size() < longest_sample; ++i) {
      if (node.kind == Kind::character) text_ += node.listed;
      if (node.kind == Kind::reference) text_ += captures_[node.capture];
      if (node.kind == Kind::group || node.kind == Kind::lookahead) write_group(node);
    }
  }

  SampleStyle style_;
  std::string text_;
  std::string deferred_;  // what lookaheads want somewhere further on
  std::map<std::size_t, std::string> captures_;
  bool beside_operator_ = false;
};
// NOLINTEND(misc-no-recursion)

// "grep.env" matches grep\b.*\.env too, but nobody types it.
std::string with_program_apart(std::string text) {
  const auto end = text.find_first_of(" ./~<@");
  const bool joined = end != std::string::npos && text[end] != ' ' && end + 1 < text.size();
  if (joined && vocabulary().is_program(text.substr(0, end))) text.insert(end, " ");
  return text;
}

}  // namespace

Strings samples_of(const Pattern& pattern) {
  const auto root = parse_pattern(pattern.regex());
  Strings samples;
  for (const auto style : std::initializer_list<SampleStyle>{{},
                                                             {.branch = 1},
                                                             {.filled = true},
                                                             {.optional_parts = true},
                                                             {.branch = 2, .filled = true},
                                                             {.edges = false},
                                                             {.branch = 1, .edges = false}}) {
    const auto text = SampleWriter(root, style).text();
    // As in \b\.env, a pattern may need a word on one side that it does not spell out.
    for (const auto& sample : {with_program_apart(text), text, "shop" + text, text + "shop"}) {
      if (!pattern.find(sample)) continue;
      if (!trim(sample).empty() && !std::ranges::contains(samples, sample)) samples.push_back(sample);
      break;
    }
  }
  return samples;
}

}  // namespace guardfuzz::discovery
