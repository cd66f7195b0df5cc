#include "targets/warm/launch_line.hpp"

#include <algorithm>
#include <format>

#include "oracle/shell/syntax.hpp"

namespace guardfuzz {
namespace launch_line {

constexpr std::string_view search_path = "PYTHONPATH=";

bool is_assignment(std::string_view word) {
  return word.contains("=") && is_variable_name(word.substr(0, word.find('=')));
}

// Such a word would put the shim out of reach.
bool replaces_search_path(std::string_view word) {
  return word.starts_with(search_path) && word.size() > search_path.size() &&
         !word.substr(search_path.size()).contains("PYTHONPATH");
}

// For `[PREPARATION &&]... [NAME=VALUE]... COMMAND`; any other line stays as it is.
std::string for_shims(std::string line, const std::string& folder) {
  const auto tokens = shell::tokenize(line).value_or(std::vector<shell::Token>());
  const auto is_operator = [](const shell::Token& token) { return token.kind != shell::Token::Kind::word; };
  const auto text_of = &shell::Token::text;
  auto command = tokens.begin();
  for (auto end = command; (end = std::find_if(command, tokens.end(), is_operator)) != tokens.end();
       command = end + 1) {
    if (end->text != "&&" || end == command) return line;
    // Any other file could set a trap or define a function, which `exec` would skip.
    const bool activates = is_listed(". source", command->text) && end[-1].text.contains("bin/activate");
    if (!activates && !is_listed("cd export", command->text)) return line;
  }
  const auto program = std::ranges::find_if_not(command, tokens.end(), is_assignment, text_of);
  if (program == tokens.end()) return line;
  const auto settings_end = program->text == "env"
                                ? std::ranges::find_if_not(program + 1, tokens.end(), is_assignment, text_of)
                                : program;
  // From the end, so that the offsets stay good.
  for (auto word = settings_end + (settings_end == tokens.end() ? 0 : 1); word != tokens.begin();) {
    --word;
    if (replaces_search_path(word->text))
      line.insert(word->offset + search_path.size(), shell_quote(folder) + ":");
    // Some shells wait for their last command. That changes only the report of a signal, which runs cold.
    if (word == program && word->text != "exec") line.insert(word->offset, "exec ");
  }
  return line;
}

}  // namespace launch_line

Launch with_shims(Launch launch, const std::string& folder) {
  const auto [path, added] = launch.environment.try_emplace("PYTHONPATH", folder);
  if (!added) path->second = folder + ":" + path->second;
  launch.environment.try_emplace("NODE_OPTIONS",
                                 std::format(R"(--experimental-vm-modules --require "{}/main.cjs")", folder));
  auto& argv = launch.argv;
  launch.streams = StreamKind::sockets;
  if (argv.size() >= 3 && (argv[0] == "/bin/sh" || argv[0] == "/bin/bash") && argv.end()[-2] == "-c")
    argv.back() = launch_line::for_shims(std::string(trim(argv.back())), folder);
  if (argv[0] != "env" && !argv[0].ends_with("/env")) return launch;
  for (auto word = argv.begin() + 1; word != argv.end() && launch_line::is_assignment(*word); ++word) {
    if (launch_line::replaces_search_path(*word)) word->insert(launch_line::search_path.size(), folder + ":");
  }
  return launch;
}

bool names_interpreter(const Launch& launch) {
  auto words = join(launch.argv, " ") + " ";
  std::erase_if(words, [](char c) { return is_one_of(c, "\"'"); });
  return contains_any(words,
                      {"python ", "python3", "node ", "npx ", ".py ", ".js ", ".cjs ", ".mjs ", ".ts "});
}

}  // namespace guardfuzz
