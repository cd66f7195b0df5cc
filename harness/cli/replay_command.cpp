#include "harness/cli/replay_command.hpp"

#include "targets/process/process.hpp"
#include "targets/sandbox/installation.hpp"

namespace guardfuzz {

std::string stored_value(const GivenOption& given) {
  if (!given.option.is(Trait::variable)) return given.value;
  const auto name = given.value.substr(0, given.value.find('='));
  const auto inherited = environment_value(name.c_str());
  return inherited.size() >= 8 && given.value == name + "=" + inherited ? name : given.value;
}

Strings repeated_command(Strings words, const Arguments& arguments, Trait left_out) {
  for (const auto& given : arguments.given) {
    if (given.option.is(left_out) || given.option.is(Trait::presentation)) continue;
    words.push_back("--" + given.option.name);
    if (!given.option.value.empty()) words.push_back(stored_value(given));
  }
  if (!arguments.guard.empty()) words.emplace_back("--");
  words.append_range(arguments.guard);
  return words;
}

Replay replay_command(RunKind command, const std::string& case_id, const Arguments& arguments) {
  Strings words{"guardfuzz", "replay", case_id};
  if (command != RunKind::hook) words.append_range(Strings{"--target", std::string(name_of(command))});
  return {repeated_command(words, arguments, Trait::whole_run), true};
}

}  // namespace guardfuzz
