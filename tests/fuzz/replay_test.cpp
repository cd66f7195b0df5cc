#include <gtest/gtest.h>

#include "oracle/shell/escapes.hpp"
#include "tests/fuzz/fuzz_target.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::fuzzing {

void replay_corpus(const std::string& name, Check& check) {
  auto lines = split(read_file(testing::source_path("corpus/fuzz/" + name + ".seeds")), '\n');
  ASSERT_EQ(lines.front(), "# fuzz seeds, version 1");
  ASSERT_GT(lines.size(), 10);
  for (std::size_t at = 1; at < lines.size(); ++at) {
    EXPECT_NO_THROW(check(shell::decode_escapes(lines[at], shell::EscapeStyle::argument)))
        << name << ".seeds:" << at + 1;
  }
}

#define FUZZ_TARGET(name) \
  Check name;             \
  TEST(FuzzCorpus, name) { replay_corpus(#name, name); }
#include "fuzz_targets.inc"

}  // namespace guardfuzz::fuzzing
