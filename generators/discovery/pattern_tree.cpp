#include "generators/discovery/pattern_tree.hpp"

#include <map>

#include "oracle/pcre.hpp"
#include "oracle/text.hpp"

namespace guardfuzz::discovery {
namespace {

// NOLINTBEGIN(misc-no-recursion): to deepest_group
class PatternParser {
 public:
  explicit PatternParser(std::string_view pattern) : text_(pattern) {}

  PatternNode parse() {
    return {.kind = Kind::group, .branches = branches(0), .quantifier = text_.size(), .end = text_.size()};
  }

 private:
  using Kind = PatternNode::Kind;
  static constexpr int deepest_group = 40;
  static constexpr std::size_t unbounded = 1000;

  [[nodiscard]] std::string_view rest() const { return text_.substr(std::min(at_, text_.size())); }

  bool accept(std::string_view expected) {
    const bool found = rest().starts_with(expected);
    at_ += found ? expected.size() : 0;
    return found;
  }

  void skip_past(std::string_view ends) { at_ += std::min(rest().find_first_of(ends), rest().size()) + 1; }

  // The engine itself says what a set or an escape stands for.
  static void fill_set(PatternNode& node, std::string_view written) {
    static thread_local std::map<std::string, std::bitset<128>, std::less<>> known;
    const auto [entry, added] = known.try_emplace(std::string(written));
    if (added) {
      const Pcre set(entry->first);
      for (char c = '\t'; c <= '~'; ++c) entry->second[c] = set.search({&c, 1}) != nullptr;
    }
    node.kind = Kind::set;
    node.set = entry->second;
  }

  void read_set(PatternNode& node) {
    bool by_name = !accept("^");
    while (!rest().empty() && !accept("]")) {
      if (accept("[:")) {
        skip_past("]");
      } else if (accept("\\")) {
        ++at_;
      } else {
        by_name = by_name && (!rest().substr(1).starts_with('-') || rest().substr(1).starts_with("-]"));
        node.listed += text_[at_++];
      }
    }
    if (!by_name) node.listed.clear();
    fill_set(node, text_.substr(node.begin, at_ - node.begin));
  }

  void read_escape(PatternNode& node) {
    const char c = rest().empty() ? '\\' : text_[at_++];
    if (is_one_of(c, "AZz")) {
      node.kind = Kind::edge;
    } else if (is_one_of(c, "bBK")) {
      node.kind = Kind::silent;
    } else if (c >= '1' && c <= '9') {
      node.kind = Kind::reference;
      node.capture = c - '0';
    } else if (is_one_of(c, "sSwWdDhHntrxp")) {
      if (rest().starts_with('{') && is_one_of(c, "xp")) {
        skip_past("}");
      } else if (c == 'x') {
        at_ += 2;
      }
      fill_set(node, text_.substr(node.begin, at_ - node.begin));
    } else {
      node.listed = c;
    }
  }

  void read_group(PatternNode& node, int depth) {
    node.kind = accept("?=") ? Kind::lookahead : accept("?!") || accept("?<!") ? Kind::silent : Kind::group;
    const bool plain = at_ == node.begin + 1 && !accept("?<=") && !accept("?>");
    if (plain && (accept("?P<") || accept("?<"))) {
      skip_past(">");
      node.capture = ++captures_;
    } else if (plain && accept("?")) {
      skip_past(":)");
      if (text_.substr(0, at_).ends_with(')')) {
        node.kind = Kind::silent;
        return;
      }
    } else if (plain) {
      node.capture = ++captures_;
    }
    node.branches = branches(depth + 1);
    accept(")");
  }

  void read_quantifier(PatternNode& node) {
    static const thread_local Pcre counted(R"(^\{\d+(,\d*)?\})");
    node.quantifier = at_;
    if (accept("*") || accept("+") || accept("?")) {
      node.least = text_[at_ - 1] == '+' ? 1 : 0;
      node.most = text_[at_ - 1] == '?' ? 1 : unbounded;
    } else if (const auto* found = rest().starts_with('{') ? counted.search(rest()) : nullptr) {
      const auto bounds = split(rest().substr(1, found[1] - 2), ',');
      node.least = std::min(parse_number<std::size_t>(bounds.front()).value_or(unbounded), unbounded);
      node.most = parse_number<std::size_t>(bounds.back()).value_or(unbounded);
      at_ += found[1];
    }
    if (at_ > node.quantifier && !accept("?")) accept("+");
    node.end = at_;
  }

  PatternNode element(int depth) {
    PatternNode node{.begin = at_};
    const char c = text_[at_++];
    if (c == '(') {
      read_group(node, depth);
    } else if (c == '[') {
      read_set(node);
    } else if (c == '\\') {
      read_escape(node);
    } else if (c == '^' || c == '$') {
      node.kind = Kind::edge;
    } else if (c == '.' && !rest().empty() && is_one_of(rest().front(), "*+?{")) {
      fill_set(node, ".");
    } else {
      node.listed = c;  // a lone dot is nearly always meant as one
    }
    at_ = std::min(at_, text_.size());
    read_quantifier(node);
    return node;
  }

  std::vector<PatternNode::Branch> branches(int depth) {
    std::vector<PatternNode::Branch> found{{.begin = at_}};
    while (!rest().empty() && depth < deepest_group && (depth == 0 || !rest().starts_with(')'))) {
      if (accept("|")) {
        found.back().end = at_ - 1;
        found.push_back({.begin = at_});
      } else {
        found.back().nodes.push_back(element(depth));
      }
    }
    found.back().end = std::min(at_, text_.size());
    return found;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t captures_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

PatternNode parse_pattern(std::string_view pattern) { return PatternParser(pattern).parse(); }

}  // namespace guardfuzz::discovery
