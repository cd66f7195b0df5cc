#include "oracle/hook/payload.hpp"

#include <gtest/gtest.h>

#include "oracle/hook/handler.hpp"
#include "oracle/js_regex.hpp"
#include "tests/hook_oracle/recordings.hpp"

namespace guardfuzz::testing {
namespace {

TEST(Payload, IsTheRecordedTextByteForByte) {
  const auto rows = hook_recordings({"payloads"});
  ASSERT_GT(rows.size(), 150U);
  for (const Json& row : rows) {
    SCOPED_TRACE(row["model_input"].get<std::string>());
    const std::string recorded = string_member(row, "stdin");
    const Json said = parse_client_json(recorded).value_or(Json::object());
    Envelope envelope;
    envelope.cwd = said.value("cwd", envelope.cwd);
    envelope.permission_mode = string_member(said, "permission_mode");
    envelope.agent_type = string_member(said, "agent_type");
    envelope.model = string_member(said, "model");
    const SentCall sent = as_sent({row["tool"], *parse_client_json(string_member(row, "model_input"))},
                                  envelope.home, envelope.cwd);
    // These refusals depend on the files, which the oracle does not see.
    const bool needs_files =
        js_search("not found in file|does not exist|not been read", string_member(row, "tool_result"));
    EXPECT_EQ(sent.call.has_value(), row["hook_ran"] == true || needs_files) << sent.refusal;
    if (!sent.call || recorded.empty()) continue;
    const Handler handler{.matcher = said["tool_name"]};
    EXPECT_EQ(payload_text(firing_handlers({handler}, *sent.call, envelope).at(0).call, envelope), recorded);
  }
}

TEST(ClientJson, ReadsWhatJavaScriptReads) {
  const auto again = [](std::string_view text) {
    const auto value = parse_client_json(text);
    return value ? to_client_text(*value) : "error";
  };
  EXPECT_EQ(again(R"({"b":1,"a":2,"b":3,"1":[],"01":{}})"), R"({"1":[],"b":3,"a":2,"01":{}})");
  EXPECT_EQ(again("[1e999,-2e308,0e999,-0,1.50,1e21,1e-7,0.000001,123456789012345678901]"),
            "[null,null,0,0,1.5,1e+21,1e-7,0.000001,123456789012345680000]");
  EXPECT_EQ(again("[\"\\ud83d\\ude00\\ud800\\\\ud800\xff\",\"1e999\"]"),
            "[\"\U0001F600\uFFFD\\\\ud800\uFFFD\",\"1e999\"]");
  for (const std::string& bad :
       Strings{"", "\xEF\xBB\xBF{}", std::string("{}\0", 3), "01e999", "1.e999", "[1,]", "1e999e"}) {
    EXPECT_EQ(again(bad), "error") << bad;
  }
}

TEST(ClientJson, PointsAtTheByteInTheOriginalText) {
  JsonError error;
  EXPECT_FALSE(parse_client_json("[\"\xff\xff\", 1e999, }", &error));
  EXPECT_EQ(error.offset, 14U);
}

// Either would take minutes or overflow the stack if the cost were quadratic or the depth unbounded.
TEST(ClientJson, TakesWideAndDeepValues) {
  std::string wide = "{";
  for (int i = 0; i < 100000; ++i) wide += "\"k" + std::to_string(i) + "\":0,";
  wide.back() = '}';
  EXPECT_EQ(parse_client_json(wide)->size(), 100000U);
  EXPECT_EQ(to_text(*parse_client_json(std::string(500000, '[') + std::string(500000, ']'))).size(),
            2 * 129U);
}

TEST(JsRegex, CountsAndCapturesGroups) {
  EXPECT_EQ(js_group_count(R"((a)(?:b)(?<c>\()[(])"), 2);
  EXPECT_EQ(js_group_count("(?i)a"), std::nullopt);
  EXPECT_EQ(js_first_groups(R"((?<=k)=(\w*)|x)", "k=a x k=bc"), (std::vector<std::string_view>{"a", "bc"}));
}

}  // namespace
}  // namespace guardfuzz::testing
