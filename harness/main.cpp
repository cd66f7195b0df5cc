#include "harness/commands/table.hpp"
#include "targets/sandbox/sandbox.hpp"

int main(int argc, char** argv) {
  guardfuzz::serve_if_sandbox_agent(argc, argv);
  return guardfuzz::run_command_line({argv + 1, argv + argc});
}
