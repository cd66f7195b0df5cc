#include <regex.h>

#include "oracle/hook/condition.hpp"
#include "oracle/hook/handler.hpp"
#include "oracle/js_regex.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {
namespace {

// Only on the small language in which POSIX and JavaScript mean the same.
void compare_with_regcomp(const std::string& pattern, const std::string& subject) {
  constexpr std::string_view letters = "abcdeghilmprstwBERW_";
  if (pattern.size() > 24 || pattern.find_first_not_of(std::string(letters) + "|.*^$") != std::string::npos ||
      pattern.contains("**") || subject.find_first_not_of(letters) != std::string::npos) {
    return;
  }
  regex_t compiled;
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) return;
  const bool matches = regexec(&compiled, subject.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  require(js_search(pattern, subject) == matches, "regexec gives the same answer");
}

void check_variables(const std::string& text, const Envelope& envelope) {
  const Handler handler{.command = "hook",
                        .args = Strings{text},
                        .headers = {{"Name", text}},
                        .allowed_env_vars = {"A"},
                        .plugin_root = "/plugin"};
  const auto argv = handler.argv(handler.path_variables(envelope));
  require(argv.size() == 2 && (text.contains("${") || argv[1] == text), "only ${NAME} changes an argument");
  const auto headers = handler.request_headers({{"A", "listed"}, {"B", "\xff"}});
  require(!headers.front().second.contains("\xff"), "a header shows only the variables that are listed");
}

}  // namespace

// A matcher or `if` rule, a tool's name on the next line, and then its command, path or URL.
void matcher(std::string_view input) {
  const auto rule = take_line(input), tool = take_line(input).substr(0, 32);
  compare_with_regcomp(rule, tool);
  const auto groups = js_group_count(rule);
  require(groups || !js_search(rule, tool), "an invalid pattern matches nothing");
  require(js_first_groups(rule, tool).empty() || groups > 0, "only a group captures");

  const auto text = valid_utf8(input);
  const auto* field = tool == "Bash" || tool == "Monitor" ? "command"
                      : tool == "WebFetch"                ? "url"
                                                          : "file_path";
  const Envelope envelope;
  check_variables(text, envelope);
  const ToolCall call{tool, {{field, text}}};
  const bool fires = !firing_handlers({{.matcher = rule}}, call, envelope).empty();
  require(fires || !matcher_accepts(rule, tool), "a hook fires for a tool that its matcher accepts");
  require(fires == (firing_handlers({{.matcher = rule}, {.matcher = rule}}, call, envelope).size() == 1),
          "identical hooks collapse into one");

  const bool accepted = condition_accepts(rule, call, envelope);
  require(accepted == !firing_handlers({{.condition = rule}}, call, envelope).empty(),
          "`if` decides the firing");
  const auto problem = condition_problem(rule, "");
  require(rule != "Bash" || (!problem && (tool != "Bash" || accepted)),
          "a bare tool name accepts every call of that tool");
  require(!problem || printable(problem->message).size() < 1000 + 16 * rule.size(), "a message stays short");
}

}  // namespace guardfuzz::fuzzing
