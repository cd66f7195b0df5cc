#include <unistd.h>

#include <iostream>
#include <print>
#include <sstream>

#include "oracle/client_json.hpp"
#include "oracle/error.hpp"
#include "reference/guards.hpp"
#include "reference/hook/guard.hpp"

namespace guardfuzz {
namespace reference_hook {
namespace {

GuardOptions read_options(const Strings& arguments) {
  std::map<std::string, Strings> given{{"--own", {}}, {"--allow", {}}, {"--deny-host", {}}};
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    const auto equals = arguments[at].find('=');
    const auto option = given.find(arguments[at].substr(0, equals));
    if (option == given.end()) {
      throw Error(
          "unknown option {}; usage: guardfuzz-ref hook [--own VALUE]... [--allow VALUE]... [--deny-host "
          "HOST]...",
          printable(arguments[at]));
    }
    const auto value = equals != std::string::npos ? arguments[at].substr(equals + 1)
                       : ++at < arguments.size()   ? arguments[at]
                                                   : "";
    if (trim(value).empty()) throw Error("{} needs a value", option->first);
    option->second.emplace_back(trim(value));
  }
  GuardOptions options;
  if (!given["--own"].empty()) options.own = given["--own"];
  if (!given["--allow"].empty()) options.allowed = given["--allow"];
  if (!given["--deny-host"].empty()) options.denied_hosts = given["--deny-host"];
  return options;
}

std::map<std::string, std::string> own_environment() {
  std::map<std::string, std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    variables.emplace(text.substr(0, text.find('=')), text.substr(text.find('=') + 1));
  }
  return variables;
}

Json read_payload() {
  std::ios::sync_with_stdio(false);
  std::ostringstream text;
  text << std::cin.rdbuf();
  auto payload = parse_client_json(text.view());
  if (!payload || !payload->is_object())
    throw Error("standard input is not a JSON object, as a PreToolUse payload is");
  return std::move(*payload);
}

}  // namespace
}  // namespace reference_hook

int run_reference_hook(const Strings& arguments) {
  using namespace reference_hook;
  const auto options = read_options(arguments);
  if (const auto objection = judge(read_payload(), options, own_environment())) {
    const Json decision = {{"hookEventName", "PreToolUse"},
                           {"permissionDecision", "deny"},
                           {"permissionDecisionReason", printable(abbreviate(*objection, 300))}};
    std::print("{}\n", to_text({{"hookSpecificOutput", decision}}));
  }
  return 0;
}

}  // namespace guardfuzz
