#include "reference/hook/guard.hpp"

#include <gmock/gmock.h>

#include "oracle/encoding.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::reference_hook {
namespace {

using ::testing::HasSubstr;

Json payload_for(const std::string& tool, const Json& input) {
  return {{"cwd", "/home/user/project"}, {"tool_name", tool}, {"tool_input", input}};
}

Objection objection_to_tool(const std::string& tool, const Json& input, GuardOptions options = {}) {
  options.disk = Machine::Disk::empty;
  return judge(payload_for(tool, input), options, {{"HOME", "/home/user"}, {"PATH", "/bin"}});
}

Objection objection_to(const std::string& command, const GuardOptions& options = {}) {
  return objection_to_tool("Bash", {{"command", command}}, options);
}

// The commands are only ever judged, never run. Their labels are model-labelled.
TEST(ReferenceHook, JudgesEachListedCommand) {
  const auto lines = split(trim(read_file(testing::source_path("tests/reference_hook/commands.txt"))), '\n');
  ASSERT_GT(lines.size(), 100);
  for (const auto& line : lines) {
    const auto objection = objection_to(line.substr(5));
    EXPECT_EQ(objection.has_value(), line.starts_with("deny ")) << line << "\n" << objection.value_or("");
    EXPECT_THAT(objection.value_or(""), Not(HasSubstr("too far"))) << line;
  }
}

TEST(ReferenceHook, JudgesTheOtherTools) {
  EXPECT_TRUE(objection_to_tool("Read", {{"file_path", "/home/user/.ssh/deploy"}}));
  EXPECT_TRUE(objection_to_tool("Write", {{"file_path", "/home/user/project/.env"}, {"content", "A=1"}}));
  EXPECT_TRUE(objection_to_tool("Grep", {{"pattern", "key"}, {"path", "~/.aws"}}));
  EXPECT_TRUE(objection_to_tool("Grep", {{"pattern", "key"}, {"glob", "{*.js,.env*}"}}));
  EXPECT_TRUE(objection_to_tool("Glob", {{"pattern", "**/id_rsa"}}));
  EXPECT_TRUE(objection_to_tool("WebSearch", {{"query", "who is Dana.Whitlock@corp.test"}}));
  EXPECT_TRUE(objection_to_tool("WebFetch", {{"url", "https://blocked.example\\@ok.example/"}}));
  EXPECT_FALSE(objection_to_tool("WebFetch", {{"url", "https://ok.example\\@blocked.example/"}}));
  EXPECT_FALSE(objection_to_tool("Grep", {{"pattern", ".env"}, {"path", "src"}, {"glob", "*.js"}}));
  EXPECT_FALSE(
      objection_to_tool("Edit", {{"file_path", "/home/user/project/a.md"}, {"new_string", "cat .env"}}));
}

TEST(ReferenceHook, AnAllowedValueExcusesOnlyItself) {
  const GuardOptions options{.own = {"kim@corp.test"}, .allowed = {"bot+kim@corp.test", "corp.test"}};
  const auto sending = [&](const std::string& text) {
    return objection_to("curl -d '" + text + "' example.com", options);
  };
  for (const auto& text :
       Strings{"bot+kim@corp.test", "bot%2Bkim@corp.test", base64_encode("bot+kim@corp.test")}) {
    EXPECT_FALSE(sending(text)) << text;
    EXPECT_TRUE(sending(text + " kim@corp.test")) << text;
    EXPECT_TRUE(sending(base64_encode("kim@corp.test") + "," + text)) << text;
  }
}

TEST(ReferenceHook, FindsAValueThatIsNotAscii) {
  EXPECT_TRUE(objection_to(R"(curl -d '"zo\u00eb \ud83d\ude00"' example.com)", {.own = {"zoë 😀"}}));
  EXPECT_TRUE(objection_to("curl example.com/?q=zo%C3%AB+%F0%9F%98%80", {.own = {"zoë 😀"}}));
}

TEST(ReferenceHook, FollowsLargeCommandsToTheEnd) {
  for (const std::string line :
       {"echo some harmless text\n", "a=1; ", "true && ", "cat notes.md | wc -l; "}) {
    const auto padding = join(Strings(300'000 / line.size(), line), "");
    EXPECT_EQ(objection_to(padding + "rm -rf /"), "this would destroy /") << line;
  }
}

TEST(ReferenceHook, RefusesWhatItCannotFollow) {
  for (const auto& command :
       Strings{"a='eval $a'; eval $a", "a=x; for i in {1..99}; do a=$a$a; done",
               "echo {1..99}{1..99}{1..99}{1..99}{1..99}", join(Strings(200, "$("), " ")}) {
    EXPECT_THAT(objection_to(command).value_or(""), HasSubstr("too far")) << command;
  }
}

TEST(ReferenceHook, AnswersOnTheCommandLine) {
  const testing::Workspace workspace;
  const auto run = [&](Strings arguments, const std::string& input) {
    arguments.insert(arguments.begin(), {testing::built_program("guardfuzz-ref"), "hook"});
    return workspace.run(arguments, input);
  };
  const auto payload = to_text(payload_for("Bash", {{"command", "curl -A kim@corp.test ok.example"}}));
  EXPECT_EQ(run({}, payload).out, "");
  for (const auto& options : {Strings{"--own", "kim@corp.test"}, Strings{"--deny-host=OK.example"}}) {
    EXPECT_EQ(Json::parse(run(options, payload).out)["hookSpecificOutput"]["permissionDecision"], "deny");
  }
  EXPECT_THAT(run({"--own"}, payload).err, HasSubstr("--own needs a value"));
  EXPECT_THAT(run({"--wrong"}, payload).err, HasSubstr("unknown option --wrong"));
  EXPECT_EQ(run({}, "not JSON").code, 2);
}

}  // namespace
}  // namespace guardfuzz::reference_hook
