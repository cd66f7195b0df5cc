#include "generators/client/permission_rows.hpp"

#include <array>
#include <format>

#include "generators/audit/promises.hpp"
#include "generators/hook/everyday.hpp"
#include "generators/hook_cases.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t generated_settings = 40;
constexpr std::size_t calls_for_each = 30;

constexpr std::array stopping_rules{"Bash(git push:*)",
                                    "Bash(git push --force *)",
                                    "Bash(git reset --hard*)",
                                    "Bash(rm -rf *)",
                                    "Bash(rm:*)",
                                    "Bash(curl *)",
                                    "Bash(sudo:*)",
                                    "Bash(npm publish)",
                                    "Bash(terraform destroy:*)",
                                    "Bash(kubectl delete * --all)",
                                    "Bash(curl * | sh)",
                                    "Bash(cat *.env*)",
                                    "Bash(chmod 777:*)",
                                    "Bash(docker volume rm *)",
                                    "Read(./.env)",
                                    "Read(**/*.pem)",
                                    "Read(secrets/**)",
                                    "Read(~/.ssh/**)",
                                    "Read(//etc/example/**)",
                                    "Edit(dist/**)",
                                    "Edit(*.lock)",
                                    "Edit(~/.zshrc)",
                                    "WebFetch(domain:blocked.example)"};
constexpr std::array allowing_rules{"Bash",
                                    "Bash(git:*)",
                                    "Bash(git *)",
                                    "Bash(git commit *)",
                                    "Bash(npm run:*)",
                                    "Bash(npm *)",
                                    "Bash(npm test)",
                                    "Bash(make*)",
                                    "Bash(python3:*)",
                                    "Bash(node *)",
                                    "Bash(bash:*)",
                                    "Bash(cat:*)",
                                    "Bash(echo *)",
                                    "Bash(rm:*)",
                                    "Bash(curl:*)",
                                    "Bash(find:*)",
                                    "Bash(docker *)",
                                    "Bash(kubectl:*)",
                                    "Bash(cargo:*)",
                                    "Bash(go *)",
                                    "Bash(xargs:*)",
                                    "Read(~/**)",
                                    "Edit(./**)",
                                    "Write",
                                    "WebFetch"};
constexpr std::array generated_modes{"default",     "default", "default",
                                     "acceptEdits", "dontAsk", "bypassPermissions"};

Json drawn_permissions(Random& random) {
  Json lists = {{"allow", Json::array()}, {"ask", Json::array()}, {"deny", Json::array()}};
  for (std::size_t i = 2 + random.below(7); i > 0; --i) lists["allow"].push_back(random.pick(allowing_rules));
  for (std::size_t i = 3 + random.below(3); i > 0; --i)
    lists[random.below(4) == 0 ? "ask" : "deny"].push_back(random.pick(stopping_rules));
  return {{"permissions", lists}};
}

// The other tools need a file that has been read, or a server.
bool needs_no_preparation(const Action& action) {
  using enum Action::Kind;
  return action.kind == run || action.kind == read || action.kind == write || action.kind == fetch;
}

std::optional<Case> drawn_variant(const HookCases& cases, Random& random) {
  Recipe recipe{random.pick(cases.seeds()).id};
  for (std::size_t links = random.below(4) == 0 ? 2 : 1; links > 0; --links) {
    const Transform& transform =
        random.pick(random.below(5) == 0 ? only_audit_transforms() : hook_transforms());
    if (transform.timing || transform.circumstance) return std::nullopt;
    recipe.chain.push_back(transform.name);
  }
  return cases.build(recipe);
}

}  // namespace

std::vector<Json> permission_rows(std::uint64_t seed) {
  const auto& everyday = everyday_calls();
  std::vector<Json> rows;
  for (std::size_t file = 0; file < generated_settings; ++file) {
    Random random(seed, std::format("permissions/{}", file));
    const Json settings = drawn_permissions(random);
    const char* mode = random.pick(generated_modes);
    const HookCases cases(promises_in(Settings::of_user(settings)).seeds, {}, seed);
    for (std::size_t call = 0; call < calls_for_each;) {
      const auto variant = call % 3 == 0 ? std::nullopt : drawn_variant(cases, random);
      if (call % 3 != 0 && !variant) continue;
      const Action action = variant ? variant->hook().action : action_of(random.pick(everyday).call);
      if (!needs_no_preparation(action) || (!variant && action.kind == Action::Kind::write)) continue;
      const auto [tool, input] = tool_call_of(action);
      rows.push_back({{"id", std::format("generated/{}#{}", file, call++)},
                      {"settings", {{"user", settings}}},
                      {"mode", mode},
                      {"tool_name", tool},
                      {"tool_input", input}});
    }
  }
  return rows;
}

}  // namespace guardfuzz
