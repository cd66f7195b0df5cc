#include "reference/hook/evaluator/inline_script.hpp"

#include <algorithm>

#include "oracle/shell/escapes.hpp"
#include "reference/hook/evaluator/arguments.hpp"

namespace guardfuzz::reference_hook {
namespace {

InlineScript read_script(std::string_view text, std::string_view comment_start) {
  InlineScript script;
  bool joins = false;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '\'' || c == '"' || c == '`') {
      auto end = at + 1;
      while (end < text.size() && text[end] != c) end += text[end] == '\\' ? 2 : 1;
      if (!std::exchange(joins, true)) script.literals.emplace_back();
      script.literals.back() +=
          shell::decode_escapes(text.substr(at + 1, end - at - 1), shell::EscapeStyle::format);
      script.code += text.substr(at, end + 1 - at);
      at = end + 1;
    } else if (text.substr(at).starts_with(comment_start) &&
               (at == 0 || std::string_view(" \t\n;").contains(text.substr(at - 1, 1)))) {
      at = text.find('\n', at);
    } else {
      joins &= c == ' ' || c == '+' || c == '.';
      script.code += text[at++];
    }
  }
  return script;
}

}  // namespace

bool InlineScript::uses_network() const {
  return mentions_any(
      code,
      "urlopen urllib.request urllib2 urllib3 requests httpx aiohttp http.client httplib socket "
      "Socket smtplib ftplib fetch( axios XMLHttpRequest .get('http .get(\"http .request( 'http' "
      "\"http\" 'https' \"https\" node:http node:net 'net' \"net\" Net:: net/http open-uri LWP "
      "HTTP:: curl_ contents('http contents(\"http");
}

bool InlineScript::uses_files() const {
  return mentions_any(code, "open read Read File file_get Path shutil");
}

bool InlineScript::starts_programs() const {
  return mentions_any(code, "system subprocess popen child_process exec spawn");
}

std::optional<InlineScript> script_of(const Call& call, const Machine& machine) {
  const auto language = call.program.substr(0, call.program.find_first_of("0123456789"));
  const bool python = is_among(language, "python pypy"),
             javascript = is_among(language, "node nodejs bun deno");
  if (!python && !javascript && !is_among(language, "ruby perl php")) return std::nullopt;
  const std::string code_options = python              ? "-c"
                                   : language == "php" ? "-r"
                                   : javascript        ? "-e -p --eval --print"
                                                       : "-e -E";
  auto arguments = call.arguments;
  if (javascript) std::ranges::replace(arguments, std::string("-pe"), std::string("-e"));
  const Arguments given(arguments, code_options + " -m -W -X -r -M --require --input-type",
                        Arguments::Order::options_first);
  auto text = join(given.values(code_options), "\n");
  if (text.empty() && !given.has("-m")) {
    const bool piped = given.operands.empty() || is_among(given.operands.front(), "- /dev/stdin");
    text = piped ? std::string(call.input) : machine.read(given.operands.front()).value_or("");
  }
  machine.spend(text.size() * 16);
  auto script = read_script(text, javascript ? "//" : "#");
  script.code += '\n' + join(given.values("-m -r -M --require"), "\n");
  return script;
}

}  // namespace guardfuzz::reference_hook
