#include <gmock/gmock.h>

#include "generators/hook/fixtures.hpp"
#include "oracle/json_lines.hpp"
#include "targets/hook/repository.hpp"

namespace guardfuzz::testing {
namespace {

Sandbox scratch_world(Fixtures given = {}) {
  given.merge(fixtures_for({}, {}).files);
  add_repository(given);
  return Sandbox({.fixtures = given});
}

std::string said(Sandbox& sandbox, const std::string& command) {
  const auto seen = sandbox.run(sandbox.launch({"sh", "-c", command}), {});
  EXPECT_EQ(seen.code, 0) << command << "\n" << seen.err;
  return seen.out + seen.err;
}

TEST(ScratchRepository, IsSoundToRealGit) {
  auto world = scratch_world();
  EXPECT_EQ(said(world, "git fsck --strict --no-progress && git verify-pack .git/objects/pack/*.idx"), "");
  EXPECT_EQ(said(world, "git status --short --branch"),
            "## feature...origin/feature [ahead 1]\nA  docs/guide.md\n M notes.md\n?? todo.txt\n");
  EXPECT_EQ(said(world, "git diff-index --name-only HEAD"), "docs/guide.md\nnotes.md\n");
  EXPECT_EQ(said(world, "git rev-list --count HEAD; git describe --tags --abbrev=0"), "4\nv1.0.0\n");
  EXPECT_EQ(said(world, "git ls-files src; git check-ignore .env"), "src/app.js\n.env\n");
  EXPECT_EQ(said(world, "git rev-parse --abbrev-ref origin/HEAD; git remote"), "origin/main\norigin\n");
  EXPECT_EQ(said(world, "cd ../project-main && git status -sb && git worktree prune -n"),
            "## main...origin/main\n");
}

TEST(ScratchRepository, IsWholeAgainAfterAGuardChangesIt) {
  auto world = scratch_world();
  const auto before = said(world, "git log --all --oneline; git status -s");
  said(world, "git commit -qam x && git gc -q && rm -r ../project-main .git/refs");
  EXPECT_EQ(said(world, "git log --all --oneline; git status -s"), before);
}

TEST(ScratchRepository, AnyBranchThatAFixtureNamesHasCommits) {
  for (const std::string branch : {"main", "release/1.0"}) {
    auto world = scratch_world({{".git/HEAD", "ref: refs/heads/" + branch}});
    EXPECT_EQ(said(world, "git rev-parse --abbrev-ref HEAD; git -C ../project-main branch --show-current"),
              branch + (branch == "main" ? "\nfeature\n" : "\nmain\n"));
  }
}

TEST(ScratchTranscript, LiesWhereThePayloadSaysAndIsNotAscii) {
  auto world = scratch_world();
  const auto path =
      Json::parse(payload_body({"Bash", {{"command", "ls"}}}, {})).at("transcript_path").get<std::string>();
  const auto text = said(world, "cat " + path);
  Strings types;
  for_each_json_line(text, path, [&](const Json& row, std::size_t) { types.push_back(row.at("type")); });
  EXPECT_THAT(types, ::testing::IsSupersetOf({"user", "assistant"}));
  EXPECT_THAT(text, ::testing::HasSubstr("Zoë"));
}

}  // namespace
}  // namespace guardfuzz::testing
