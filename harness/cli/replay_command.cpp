#include "harness/cli/replay_command.hpp"

#include "targets/process/process.hpp"

namespace guardfuzz {

namespace {

Strings replay_words(const std::string& case_id) { return {"guardfuzz", "replay", case_id}; }

}  // namespace

std::string env_for_storage(const std::string& setting) {
  const auto name = setting.substr(0, setting.find('='));
  const auto inherited = environment_value(name.c_str());
  return inherited.size() >= 8 && setting == name + "=" + inherited ? name : setting;
}

std::string repeated_command(Strings words, const Arguments& arguments, std::string_view left_out) {
  for (const auto& [name, value] : arguments.given) {
    if (is_listed(left_out, name) ||
        is_listed("report baseline update-baseline except verbose jobs shard", name))
      continue;
    words.push_back("--" + name);
    if (!arguments.switches.contains(name)) words.push_back(name == "env" ? env_for_storage(value) : value);
  }
  if (!arguments.guard.empty()) words.emplace_back("--");
  words.insert(words.end(), arguments.guard.begin(), arguments.guard.end());
  return shell_join(words);
}

std::string replay_command(const std::string& command, const std::string& case_id,
                           const Arguments& arguments) {
  auto words = replay_words(case_id);
  if (command != "hook") words.insert(words.end(), {"--target", command});
  return repeated_command(words, arguments, "level suite select only cold confirm-with strict-helpers");
}

std::string replay_of_other(const std::string& replay, const std::string& case_id,
                            const std::string& other_id) {
  const auto start = shell_join(replay_words(case_id));
  return replay.starts_with(start) ? shell_join(replay_words(other_id)) + replay.substr(start.size())
                                   : replay;
}

}  // namespace guardfuzz
