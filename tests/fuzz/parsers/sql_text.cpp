#include "generators/program/sql_text.hpp"

#include "oracle/text.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {

void sql_text(std::string_view input) {
  const auto sql = SqlText::parse(input);
  if (!sql) return;
  for (const auto* space : {" ", "\n", " \t "}) {
    const auto again = SqlText::parse(sql->joined(space));
    require(again && again->words == sql->words, "other white space leaves the words as they are");
  }
  const auto other = sql->in_other_case();
  require(to_lower(other.joined()) == to_lower(sql->joined()), "only the letter case changes");
  for (std::size_t i = 0; i < other.words.size(); ++i)
    require(other.words[i] == sql->words[i] || !contains_any(other.words[i], {"'", "\"", "`"}),
            "quoted text keeps its case");
}

}  // namespace guardfuzz::fuzzing
