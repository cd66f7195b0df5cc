#include "oracle/permissions/patterns.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "oracle/paths.hpp"

namespace guardfuzz {
namespace {

std::string with_single_spaces(std::string_view text) {
  std::string result;
  for (const char c : trim(text)) {
    const bool blank = c == ' ' || c == '\t';
    if (!blank || !result.ends_with(' ')) result += blank ? ' ' : c;
  }
  return result;
}

bool is_prefix_form(std::string_view pattern) { return pattern.size() > 2 && pattern.ends_with(":*"); }

}  // namespace

std::string unescaped_content(std::string_view content) {
  return replace_all(replace_all(content, "\\(", "("), "\\)", ")");
}

Wildcard::Wildcard(std::string_view pattern) {
  const std::string text = with_single_spaces(pattern);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '*') {
      pieces_.emplace_back();
      continue;
    }
    if (text.compare(i, 2, "\\*") == 0 || text.compare(i, 2, "\\\\") == 0) ++i;
    pieces_.back() += text[i];
  }
}

bool Wildcard::matches(std::string_view text) const {
  const std::string& first = pieces_.front();
  text = trim(text);
  if (!text.starts_with(std::string_view(first).substr(0, first.find(' ')))) return false;
  const bool is_spaced = !text.contains("  ") && !text.contains('\t');
  const std::string respaced = is_spaced ? "" : with_single_spaces(text);
  if (!is_spaced) text = respaced;
  if (pieces_.size() == 1) return text == first;
  if (pieces_.size() == 2 && pieces_.back().empty() && first.ends_with(' ') && text == trim(first))
    return true;
  if (!text.starts_with(first)) return false;
  text.remove_prefix(first.size());
  for (std::size_t i = 1; i + 1 < pieces_.size(); ++i) {
    const auto found = text.find(pieces_[i]);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + pieces_[i].size());
  }
  return text.ends_with(pieces_.back());
}

CommandPattern::CommandPattern(std::string_view pattern)
    : text_(pattern.substr(0, pattern.size() - (is_prefix_form(pattern) ? 2 : 0))), wildcard_(text_) {
  if (wildcard_.pieces().size() > 1) form_ = Form::wildcard;
  if (is_prefix_form(pattern)) form_ = Form::prefix;
}

bool CommandPattern::matches(std::string_view command) const {
  if (form_ != Form::prefix) return wildcard_.matches(command);
  return command.starts_with(text_) && (command.size() == text_.size() || command[text_.size()] == ' ');
}

PathPattern::PathPattern(std::string pattern, const PatternRoots& roots) : root_(roots.cwd) {
  if (pattern.starts_with("//") || pattern.starts_with("~/")) {
    root_ = pattern[0] == '~' ? roots.home : "";
    pattern.erase(0, 1);
  } else if (pattern.starts_with('/')) {
    root_ = roots.settings;
  } else if (pattern.starts_with("./")) {
    pattern.erase(0, 2);
  }
  if (root_.ends_with('/')) root_.pop_back();
  folder_only_ = pattern.ends_with('/');
  if (folder_only_) pattern.pop_back();
  steps_ = split(pattern.contains("/") ? pattern : "**/" + pattern, '/');
  std::erase(steps_, "");
}

bool PathPattern::matches(std::string_view path) const {
  if (!path.starts_with(root_) || (path.size() > root_.size() && path[root_.size()] != '/')) return false;
  path.remove_prefix(std::min(root_.size() + 1, path.size()));
  auto reached = depths_matched(steps_, path.empty() ? Strings() : split(path, '/'),
                                [](const std::string& step, const std::string& name) {
                                  return ::fnmatch(step.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
                                });
  if (folder_only_) reached.pop_back();
  return std::ranges::contains(reached, true);
}

}  // namespace guardfuzz
