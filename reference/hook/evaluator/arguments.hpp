#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "oracle/text.hpp"

namespace guardfuzz::reference_hook {

using Words = std::span<const std::string>;

// Whether `word` is in a list of words separated by spaces.
bool is_among(std::string_view word, std::string_view list);
// Whether any word of such a list occurs in the text.
bool mentions_any(std::string_view text, std::string_view list);

std::string base_name(std::string_view path);
std::optional<long long> whole_number(std::string_view text);
// The pieces between separators, without empty ones.
Strings split_any(std::string_view text, std::string_view separators);

// A program's arguments, read as getopt_long reads them. Option names keep their dashes.
class Arguments {
 public:
  enum class Order { mixed, options_first };

  // `valued` lists the options that take a value.
  explicit Arguments(Words words, std::string_view valued = {}, Order order = Order::mixed);

  // A long option may also be given by a prefix of three letters or more.
  [[nodiscard]] bool has(std::string_view names) const;
  [[nodiscard]] Strings values(std::string_view names) const;
  [[nodiscard]] std::optional<std::string> value(std::string_view names) const;  // the last one
  // The operands, and the values of all but these options.
  [[nodiscard]] Strings all_except(std::string_view names) const;

  Strings operands;

 private:
  std::vector<std::pair<std::string, std::string>> options_;
};

// The words after git's own options: the subcommand and its arguments, with `-c alias.X=...` applied.
Strings git_subcommand(Words arguments);

}  // namespace guardfuzz::reference_hook
