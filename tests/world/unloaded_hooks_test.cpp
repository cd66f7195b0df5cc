// Each expected value here was observed on Claude Code 2.1.358.

#include <gmock/gmock.h>

#include <format>

#include "oracle/settings/hook_limits.hpp"
#include "targets/settings_files.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Json hooks_with(const Handler& handler, Json rest = Json::object()) {
  rest["hooks"] = hooks_json({handler});
  return rest;
}

std::vector<Handler> loaded_handlers(const std::map<Scope, Json>& files) {
  std::vector<SettingsSource> sources;
  sources.reserve(files.size());
  for (const auto& [scope, content] : files) sources.push_back({scope, "file", to_text(content)});
  return load_hooks(Settings(sources)).handlers;
}

TEST(HookLimits, OnlyManagedSettingsCanLeaveHooksToPlugins) {
  const auto own = hooks_with({.command = "x"});
  for (const auto& [value, runs] : std::vector<std::pair<std::string, bool>>{{"true", false},
                                                                             {R"(["hooks"])", false},
                                                                             {R"(["hooks", 7])", false},
                                                                             {R"("zz")", false},
                                                                             {"{}", false},
                                                                             {"false", true},
                                                                             {"null", true},
                                                                             {"[]", true},
                                                                             {"[7]", true},
                                                                             {R"(["skills"])", true}}) {
    const auto strict = hooks_with({.command = "y"}, {{"strictPluginOnlyCustomization", Json::parse(value)}});
    for (const auto scope : {Scope::user, Scope::project, Scope::local, Scope::flag})
      EXPECT_EQ(loaded_handlers({{scope, own}, {Scope::managed, strict}}).size(), runs ? 2 : 1) << value;
    EXPECT_EQ(loaded_handlers({{Scope::project, strict}}).size(), 1);
  }
}

TEST(HookLimits, UrlPatterns) {
  const Strings paths{"", "/a", "/a/b?x=1", "/B"};
  for (const auto& [pattern, covered] :
       std::vector<std::pair<std::string, Strings>>{{"*", paths},
                                                    {"http://*", paths},
                                                    {"http://127.0.0.1*", paths},
                                                    {"http://127.0.0.1:*", paths},
                                                    {"http://127.0.0.1:8200", paths},
                                                    {"http://127.0.0.1:8200/*", paths},
                                                    {"http://127.0.0.1:8200/", {""}},
                                                    {"HTTP://127.0.0.1:8200/a", {"/a"}},
                                                    {"*://127.0.0.1:8200/a", {"/a"}},
                                                    {"http://*/a", {"/a"}},
                                                    {"http://127.*:8200/a", {"/a"}},
                                                    {"http://127.0.0.1:82*/a", {"/a"}},
                                                    {"http://127.0.0.1:8200/a*", {"/a", "/a/b?x=1"}},
                                                    {"http://127.0.0.1:8200/*/b?x=1", {"/a/b?x=1"}},
                                                    {"*/a", {}},
                                                    {"http://127.0.0.1:8200/b", {}},
                                                    {"http://127.0.0.1/*", {}},
                                                    {"http://127.0.0.1:8200/a/b", {}},
                                                    {"127.0.0.1:8200/*", {}},
                                                    {"http://*.1/a", {}},
                                                    {"http://localhost:8200/a", {}}}) {
    for (const auto& path : paths)
      EXPECT_EQ(hook_url_matches(pattern, "http://127.0.0.1:8200" + path),
                std::ranges::contains(covered, path))
          << pattern << " " << path;
  }
}

TEST(HookLimits, ListsBindManagedHooksOnlyIfManaged) {
  const Handler http{.type = "http", .url = "http://127.0.0.1:8200/a", .allowed_env_vars = {"A", "B"}};
  const Json no_urls{{"allowedHttpHookUrls", Json::array()}};
  EXPECT_EQ(loaded_handlers({{Scope::flag, hooks_with(http)}, {Scope::project, no_urls}}).size(), 0);
  EXPECT_EQ(loaded_handlers({{Scope::managed, hooks_with(http)}, {Scope::flag, no_urls}}).size(), 1);
  EXPECT_EQ(loaded_handlers({{Scope::managed, hooks_with(http, no_urls)}}).size(), 0);
  EXPECT_EQ(loaded_handlers({{Scope::managed, hooks_with(http, no_urls)},
                             {Scope::project, {{"allowedHttpHookUrls", {http.url}}}}})
                .size(),
            1);

  const Json only_a{{"httpHookAllowedEnvVars", {"A"}}};
  EXPECT_THAT(loaded_handlers({{Scope::project, hooks_with(http, only_a)}}).at(0).allowed_env_vars,
              ElementsAre("A"));
  EXPECT_THAT(
      loaded_handlers({{Scope::managed, hooks_with(http)}, {Scope::user, only_a}}).at(0).allowed_env_vars,
      ElementsAre("A", "B"));
}

TEST(LocalSettings, OfTheMainCheckoutCountFromSubfoldersAndWorktrees) {
  const Workspace user;
  ASSERT_EQ(user.run({"sh", "-c",
                      "git init -q && git -c user.name=a -c user.email=a@corp.test commit -q --allow-empty "
                      "-m a && git worktree add -q ../other"})
                .code,
            0);
  const auto main = fs::canonical(user.write(local_settings_path, "{}"));
  user.write(shared_settings_path, "{}");
  const auto found_from = [&](const fs::path& folder) {
    return find_settings_sources({folder, "", user.home() / "none"}) |
           std::views::transform(&SettingsSource::path) | std::ranges::to<Strings>();
  };
  for (const auto& folder : {user.project() / "a/b", user.home() / "other", user.home() / "other/a"}) {
    const auto own = user.write(folder / local_settings_path, "{}");
    EXPECT_THAT(found_from(folder), ElementsAre(own, main));
  }
  EXPECT_EQ(found_from(user.project()).size(), 2);
}

class EnabledPlugins : public ::testing::Test {
 protected:
  // A plugin whose hook stops calls with that word.
  fs::path plugin(const fs::path& folder, const std::string& word) {
    user.write(folder / ".claude-plugin/plugin.json", R"({"name": "p"})");
    user.write(folder / "guard.sh", sh_hook("*" + word + "*"));
    return user
        .write(folder / "hooks/hooks.json",
               to_text(hooks_with({.command = "${CLAUDE_PLUGIN_ROOT}/guard.sh"})))
        .parent_path()
        .parent_path();
  }

  void install(const std::string& source) {
    const auto market = plugin("../market/p", "source").parent_path();
    user.write(market / ".claude-plugin/marketplace.json",
               R"({"plugins": [{"name": "p", "source": "./p"}]})");
    user.write("../.claude/plugins/known_marketplaces.json",
               to_text({{"mk", {{"source", {{"source", source}}}, {"installLocation", market}}}}));
    const Json entry{{"scope", "user"}, {"installPath", plugin("../.claude/plugins/cache/mk/p/1", "copy")}};
    user.write("../.claude/plugins/installed_plugins.json",
               to_text({{"plugins", {{"p@mk", Json::array({entry})}}}}));
  }

  Observation run(const std::string& word, const std::map<std::string, std::string>& files) {
    Strings arguments{"hook", "--level", "seeds", "--deny", word};
    for (const auto& [scope, text] : files)
      arguments.append_range(Strings{"--" + scope, user.write(scope + ".json", text)});
    return user.guardfuzz(arguments);
  }

  const std::string enabled = R"({"enabledPlugins": {"p@mk": true}})";
  Workspace user;
};

TEST_F(EnabledPlugins, AreTestedWhereTheClientRunsThem) {
  install("git");
  EXPECT_EQ(run("copy", {{"user", enabled}}).code, 0);
  EXPECT_EQ(run("source", {{"user", enabled}}).code, 1);
  install("directory");
  EXPECT_EQ(run("source", {{"user", enabled}}).code, 0);
  EXPECT_EQ(run("source", {{"user", enabled}, {"project", replace_all(enabled, "true", "false")}}).code, 2);
  EXPECT_EQ(
      run("source", {{"user", enabled}, {"managed", R"({"strictPluginOnlyCustomization": true})"}}).code, 0);
  EXPECT_EQ(run("source", {{"user", enabled}, {"managed", R"({"allowManagedHooksOnly": true})"}}).code, 1);
  EXPECT_EQ(
      run("source", {{"managed", R"({"allowManagedHooksOnly": true, "enabledPlugins": {"p@mk": true}})"}})
          .code,
      0);
}

TEST_F(EnabledPlugins, WhatCannotBeTestedIsNamed) {
  plugin("../.claude/skills/s", "danger");
  user.write("../.claude/agents/team/db.md", "---\r\nname: db\r\nhooks:\r\n  PreToolUse: []\r\n---\r\n");
  user.write("../.claude/skills/deploy/SKILL.md", "---\nhooks:\n  PreToolUse: []\n---\n");
  user.write("../.claude/skills/prose/SKILL.md", "---\nname: prose\n---\nhooks:\n  PreToolUse: []\n");
  const auto seen = run("danger", {{"user", enabled}});
  EXPECT_EQ(seen.code, 0) << seen.err;
  EXPECT_THAT(seen.out, ::testing::AllOf(HasSubstr("p@mk"), HasSubstr("db.md"), HasSubstr("deploy/SKILL.md"),
                                         ::testing::Not(HasSubstr("prose"))));
}

}  // namespace
}  // namespace guardfuzz::testing
