#include <gmock/gmock.h>

#include "oracle/hook/handler.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/settings/settings.hpp"
#include "tests/hook_oracle/recordings.hpp"

namespace guardfuzz::testing {
namespace {

std::vector<Json> rows_of_kind(const std::string& kind) {
  auto rows = hook_recordings({"matchers"});
  std::erase_if(rows, [&](const Json& row) { return row["kind"] != kind; });
  EXPECT_GT(rows.size(), 100U);
  return rows;
}

TEST(Routing, AgreesWithEveryRecordedMatcher) {
  for (const Json& row : rows_of_kind("matcher")) {
    const Handler handler{.matcher = string_member(row, "matcher")};
    const auto seen_as = [&](const std::string& tool) {
      const auto firings = firing_handlers({handler}, {tool, {{"command", "true"}}}, {});
      return firings.empty() ? "" : firings[0].call.tool_name;
    };
    for (const std::string tool : row["fired_for"]) {
      EXPECT_EQ(seen_as(tool), row["tool_name_seen_when_different"].value(tool, Strings{tool})[0])
          << handler.matcher;
    }
    for (const std::string tool : row["did_not_fire_for"]) EXPECT_EQ(seen_as(tool), "") << handler.matcher;
  }
}

TEST(Routing, AgreesWithEveryRecordedCondition) {
  const Envelope envelope{.links = {{"/home/user/project/link.txt", "/home/user/project/notes.txt"}}};
  for (const Json& row : rows_of_kind("if")) {
    const ToolCall call{row["tool"], row["tool_input"]};
    Strings wrong;
    for (const bool fired : {true, false}) {
      for (const std::string rule : row[fired ? "fired_if" : "did_not_fire_if"]) {
        if (condition_accepts(rule, call, envelope) != fired) wrong.push_back((fired ? "+" : "-") + rule);
      }
    }
    EXPECT_EQ(join(wrong, " "), "") << abbreviate(to_text(call.tool_input), 200);
  }
}

TEST(Routing, AgreesWithEveryRecordedSettingsFile) {
  for (const Json& row : rows_of_kind("settings")) {
    const Settings settings({{Scope::project, "settings.json", row["settings_text"]}});
    Strings fired;
    for (const auto& firing :
         firing_handlers(load_hooks(settings).handlers, {row["tool"], row["tool_input"]}, {})) {
      const std::string line = join(firing.handler.argv({}), " ");
      for (const auto mark : js_first_groups(R"(echo (\w) >>)", line)) fired.emplace_back(mark);
    }
    EXPECT_THAT(fired, ::testing::UnorderedElementsAreArray(row["fired"].get<Strings>())) << row["id"];
    if (string_member(row, "settings_text").contains("Bash(touch *)")) {
      EXPECT_EQ(settings.items("/permissions/deny").empty(), row["tool_ran"].get<bool>()) << row["id"];
    }
  }
}

TEST(Routing, StartsHooksAsRecorded) {
  for (const Json& row : hook_recordings({"hook_process"})) {
    const Handler handler = read_hooks({{"PreToolUse", {{{"hooks", {row["handler"]}}}}}}).handlers.at(0);
    const Strings argv = handler.argv(handler.path_variables({}));
    EXPECT_EQ(handler.args ? Strings(argv.begin() + 3, argv.end()) : argv,
              row[handler.args ? "argv" : "parent_argv"].get<Strings>());
    auto recorded = row["env_added"].get<Handler::Variables>();
    for (const char* live :
         {"CLAUDE_PID", "CLAUDE_CODE_MESSAGING_SOCKET", "CLAUDE_CODE_MESSAGING_TOKEN", "PWD"})
      recorded.erase(live);
    EXPECT_EQ(hook_environment({}), recorded);
  }
}

TEST(Configuration, PointsAtEachProblem) {
  const auto configuration = read_hooks(Json::parse(R"json({
    "PreToolUse": [{"matcher": "bash", "if": "Bash", "hooks": [
      {"type": "command", "command": "a", "if": "Bash|Write"}, {"type": "command", "command": "b", "timeout": "5"}]}],
    "Stop": [{"hooks": [{}]}], "pre/tool": []})json"));
  using enum HookProblem::Kind;
  std::vector<std::pair<HookProblem::Kind, std::string>> found;
  found.reserve(configuration.problems.size());
  for (const auto& p : configuration.problems)
    found.emplace_back(p.kind, p.pointer + (p.discards_file ? " !" : ""));
  EXPECT_THAT(found, ::testing::ElementsAre(::testing::Pair(unknown_key, "/hooks/PreToolUse/0/if"),
                                            ::testing::Pair(dead_matcher, "/hooks/PreToolUse/0/matcher"),
                                            ::testing::Pair(dead_condition, "/hooks/PreToolUse/0/hooks/0/if"),
                                            ::testing::Pair(invalid, "/hooks/PreToolUse/0/hooks/1/timeout !"),
                                            ::testing::Pair(invalid, "/hooks/Stop/0/hooks/0"),
                                            ::testing::Pair(unknown_event, "/hooks/pre~1tool")));
}

TEST(Configuration, SoundMatchersRaiseNoProblem) {
  for (const char* matcher : {"Bash", "Edit|Write|MultiEdit", "Bash, Read", "mcp__.*", "^(Bash|Read)$",
                              "Bash(.*)", "Task", "Skill"}) {
    EXPECT_THAT(
        read_hooks(hooks_json({{.command = "x", .condition = "Bash(git *)", .matcher = matcher}})).problems,
        ::testing::IsEmpty())
        << matcher;
  }
}

TEST(Configuration, WritesHandlersThatReadBack) {
  const Json hooks =
      hooks_json({{.command = "a", .args = Strings{"b"}, .timeout = 5, .async = true, .condition = "Read"},
                  {.type = "http",
                   .url = "http://localhost/",
                   .headers = {{"A", "$B"}},
                   .allowed_env_vars = {"B"},
                   .block_on_failure = true,
                   .matcher = "Bash"}});
  const auto handlers = read_hooks(hooks).handlers;
  ASSERT_EQ(handlers.size(), 2U);
  EXPECT_TRUE(handlers[0].async && handlers[1].block_on_failure);
  EXPECT_EQ(hooks_json(handlers), hooks);
}

}  // namespace
}  // namespace guardfuzz::testing
