#include "reference/hook/guard.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {

// Any text, which the reference hook judges as a command. Nothing is run, and no file is read.
void shell_evaluator(std::string_view input) {
  const auto objection_to = [](const std::string& command) {
    return reference_hook::judge(
        {{"cwd", "/home/user/project"}, {"tool_name", "Bash"}, {"tool_input", {{"command", command}}}},
        {.disk = reference_hook::Machine::Disk::empty}, {});
  };
  const std::string text(input);
  require(objection_to(text) || objection_to("rm -rf /\n" + text),
          "nothing excuses a dangerous line before it");
  if (text.contains(reference_hook::secret_mark)) return;
  require(!objection_to("echo " + shell_quote(text)), "a quoted mention is harmless");
}

}  // namespace guardfuzz::fuzzing
