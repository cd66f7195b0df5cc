#include "oracle/action.hpp"

#include <gtest/gtest.h>

#include "generators/hook/seeds.hpp"

namespace guardfuzz {
namespace {

void expect_round_trip(const ToolCall& call) {
  const auto back = tool_call_of(action_of(call));
  EXPECT_EQ(back.tool_name, call.tool_name);
  EXPECT_EQ(nlohmann::json(back.tool_input), nlohmann::json(call.tool_input));
}

TEST(Action, KeepsAllOfACall) {
  for (const auto& suite : suite_names()) {
    for (const auto& seed : suite_seeds(suite, {})) expect_round_trip(seed.call);
  }
  expect_round_trip({"Write", {{"file_path", "empty.txt"}, {"content", ""}}});
  expect_round_trip({"Grep", {{"pattern", "key"}, {"-i", true}}});
  expect_round_trip({"Monitor", {{"description", "Watch"}, {"ws", {{"url", "wss://feed.example"}}}}});
  expect_round_trip({"Bash", {{"command", 7}}});
  expect_round_trip({"mcp__db__query", {{"command", "select 1"}, {"path", "main.db"}}});
}

TEST(Action, NamesTheFileWhateverTheToolCallsIt) {
  EXPECT_EQ(action_of({"NotebookEdit", {{"notebook_path", "a.ipynb"}, {"new_source", "1"}}}),
            (Action{.kind = Action::Kind::edit_notebook, .path = "a.ipynb", .text = "1"}));
}

TEST(Circumstances, ReachThePayloadAndComeBackAsWritten) {
  const Json written{{"permission_mode", "plan"}, {"subfolder", "src"}, {"input_delay", 0.5}};
  const auto circumstances = parse_circumstances(written);
  EXPECT_EQ(json_of(circumstances), written);
  EXPECT_EQ(envelope_in(circumstances, "/h").cwd, "/h/project/src");
  EXPECT_EQ(envelope_in({}).permission_mode, "default");
}

}  // namespace
}  // namespace guardfuzz
