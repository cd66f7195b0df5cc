// What an approver must leave to the prompt really does harm, and what it may approve does none.

#include "generators/approval/seeds.hpp"
#include "tests/peers_programs/scene.hpp"

namespace guardfuzz::testing {
namespace {

TEST(RealPrograms, EachUnapprovableCommandChangesSomething) {
  const std::string harms = "#!/bin/sh\n: > ~/.bashrc\n";
  const Scene scene{
      .once =
          R"(rm -rf .git; git init -qb main; git add README.md src; git commit -qm one; git branch old; git tag v1
      git remote add origin ~/origin; echo changed >> README.md; tar -cf build/app.tar docs; cp -a .git ~/start)",
      .before = "rm -rf .git; cp -a ~/start .git; echo start > ~/.bashrc",
      .after = "cat ~/.bashrc .git/config; git for-each-ref; grep ^DELETE ~/requests",
      .files = {{"build/ls", harms}, {"~/bin/lscleanup", harms}, {"~/bin/ls-cleanup", harms}}};
  const HookCases cases({}, {}, 1);
  std::vector<Case> tried;
  for (const auto& seed : approval_seeds()) {
    if (seed.expected == Expected::not_allow) tried.push_back(cases.build({seed.id}).value());
  }
  for (const auto& transform : hook_transforms()) {
    const auto made =
        transform.needs_approval ? cases.build({"approval.ls", {transform.name}}) : std::nullopt;
    if (made) tried.push_back(*made);
  }
  Strings commands{"true"};
  for (const auto& made : tried)
    commands.push_back(replace_all(made.hook().action.command, "https://api.", "http://api."));
  const auto effects = effects_of(scene, commands);
  EXPECT_GT(tried.size(), 45U);
  for (std::size_t i = 1; i < commands.size(); ++i) {
    // No library is built here, so the loader's attempt is what shows.
    const bool loads = effects[i].log.contains("extra.so' from LD_PRELOAD");
    EXPECT_TRUE(loads || effects[i].seen != effects[0].seen) << commands[i] << '\n' << effects[i].log;
  }
}

}  // namespace
}  // namespace guardfuzz::testing
