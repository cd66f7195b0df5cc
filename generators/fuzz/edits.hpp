#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "generators/fuzz/dictionary.hpp"
#include "generators/random.hpp"
#include "oracle/case.hpp"

namespace guardfuzz {

// A link that puts free text into a hook case, after its transforms.
struct Edit {
  // Up to `field`, the text cannot change what the call does. The rest can, so only a crash or a timeout is
  // then a finding.
  enum class Place { comment, end_comment, echo, end_echo, message, variable, field, insert, replace, pump };

  Place place = Place::comment;
  std::string text;
  std::size_t position = 0;  // insert, replace and pump: how many of the command's words come first
  std::string unit;          // pump: follows `text`, `count` times
  std::size_t count = 0;

  static Edit draw(const Dictionary& dictionary, Random& random);
  static Edit pump(const Repetition& repetition, std::size_t position);
  // Empty if the link is not one that link() writes.
  static std::optional<Edit> parse(std::string_view link);
  [[nodiscard]] std::string link() const;  // such as "edit.comment:--dry-run"

  [[nodiscard]] bool keeps_answer() const { return place <= Place::field; }
  // The transform that has the same shell structure; empty if there is none.
  [[nodiscard]] std::string_view structure() const;
  // False if it does not apply.
  bool apply(Case& test_case) const;
};

// A word of the dictionary or, now and then, one that parsers stumble on.
std::string draw_word(const Dictionary& dictionary, Random& random);
// One that stands in the source near a word of `text`. Code that tests for one literal tests for its
// neighbours next.
std::string draw_word_near(const std::string& text, const Dictionary& dictionary, Random& random);

}  // namespace guardfuzz
