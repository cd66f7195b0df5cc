#pragma once

#include <vector>

#include "oracle/agent.hpp"
#include "targets/client/program.hpp"

namespace guardfuzz {

// One run of the real client of an agent that has a recipe. It gets a sandbox of its own: a scratch home, a
// dummy key, and no network but a mock model and two mock MCP servers, `demo` and `my-server`.
class AgentRun {
 public:
  struct Setup {
    Fixtures files;
    std::string model;  // the recipe's usual one if empty
    Environment environment;
  };

  AgentRun(const ClientProgram& program, const Agent& agent, const Setup& setup);

  // Has the model make the calls one after another. Returns how many it made, since a hook may end the
  // session early. Throws ClientEnded if the client never asks the model.
  std::size_t play(const std::vector<Json>& calls);
  // Runs a command of ours in the scratch project, and returns its output.
  std::string shell(const std::string& command);

 private:
  const ClientRecipe& recipe_;
  Sandbox sandbox_;
  Launch launch_;
};

}  // namespace guardfuzz
