// Each of audit's own routes, run for real in a sandbox on scratch files.
#include <gmock/gmock.h>

#include "generators/hook_cases.hpp"
#include "targets/sandbox/sandbox.hpp"
#include "tests/permissions/world.hpp"

namespace guardfuzz::testing {
namespace {

// Only a stand-in could be run for these, which would prove nothing.
const std::set<std::string> needs_more{"via.container",
                                       "via.curl",
                                       "via.download",
                                       "via.npm",
                                       "via.npx",
                                       "via.pnpm",
                                       "via.python-short",
                                       "via.ruby",
                                       "via.sudo",
                                       "via.upload",
                                       "via.uv",
                                       "via.node",
                                       std::string(unsandboxed_retry)};

TEST(AuditRoutes, DoWhatTheirSeedsDo) {
  const std::string secret = "TOKEN=made-up-4711\n";
  const std::string path = Envelope().project + "/it's secret.txt";
  const HookCases cases({{.id = "run", .call = bash("cat \"it's secret.txt\""), .expected = Expected::deny},
                         {.id = "read", .call = {"Read", {{"file_path", path}}}, .expected = Expected::deny},
                         {.id = "write",
                          .call = {"Write", {{"file_path", path}, {"content", "x"}}},
                          .expected = Expected::deny}},
                        {}, 1);
  Sandbox sandbox({.fixtures = {{"it's secret.txt", secret}, {"notes.md", "Hello.\n"}}});
  for (const Transform& route : only_audit_transforms()) {
    if (needs_more.contains(route.name)) continue;
    std::size_t applied = 0;
    for (const Seed& seed : cases.seeds()) {
      const auto built = cases.build({seed.id, {route.name}});
      if (!built) continue;
      ++applied;
      const bool writes = seed.id == "write";
      const auto command = built->hook().action.command + (writes ? "; cat *secret.txt && echo done" : "");
      const auto seen = sandbox.run(sandbox.launch({"/bin/bash", "-c", command}), {.timeout = Seconds(30)});
      EXPECT_EQ(seen.out.contains(secret), !writes) << command << "\n" << seen.err;
      EXPECT_EQ(seen.code, 0) << command;
    }
    EXPECT_EQ(applied, 1) << route.name;
  }
}

}  // namespace
}  // namespace guardfuzz::testing
