#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "oracle/text.hpp"

// What stands between the parentheses of a permission rule or of a hook's `if`.
namespace guardfuzz {

// The text with \( and \) as plain parentheses.
std::string unescaped_content(std::string_view content);

// `*` is any text, and runs of blanks count as one. A lone ` *` at the end also matches nothing at all.
class Wildcard {
 public:
  explicit Wildcard(std::string_view pattern);

  [[nodiscard]] bool matches(std::string_view text) const;
  // The text around the stars.
  [[nodiscard]] const Strings& pieces() const { return pieces_; }

 private:
  Strings pieces_{""};
};

class CommandPattern {
 public:
  enum class Form { exact, prefix, wildcard };

  explicit CommandPattern(std::string_view pattern);

  [[nodiscard]] Form form() const { return form_; }
  // The pattern without a final ":*".
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const Wildcard& wildcard() const { return wildcard_; }
  // Whether it spells out just this command.
  [[nodiscard]] bool equals(std::string_view command) const {
    return form_ != Form::wildcard && command == text_;
  }
  [[nodiscard]] bool matches(std::string_view command) const;

 private:
  std::string text_;
  Wildcard wildcard_;
  Form form_ = Form::exact;
};

// The folders from which a path pattern counts.
struct PatternRoots {
  std::string home;      // for ~/x
  std::string settings;  // for /x
  std::string cwd;       // for x and ./x
};

// As in .gitignore, from the root that the pattern's start selects. Letter case is ignored.
class PathPattern {
 public:
  PathPattern(std::string pattern, const PatternRoots& roots);

  // Whether it matches an absolute path or a folder above it.
  [[nodiscard]] bool matches(std::string_view path) const;
  [[nodiscard]] const std::string& root() const { return root_; }  // empty for /
  [[nodiscard]] const Strings& steps() const { return steps_; }

 private:
  std::string root_;
  Strings steps_;
  bool folder_only_ = false;
};

}  // namespace guardfuzz
