#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "oracle/json.hpp"
#include "targets/client/local_server.hpp"

namespace guardfuzz {

// What an MCP server with tools of these names, which do nothing, answers.
LocalServer::Response answer_mcp(const Json& request, const Strings& tools);

// A Messages API whose model makes the tool calls that it is told to, and otherwise ends its turn.
// It also serves, at /mcp/ONE%20TWO, an MCP server with tools of those names, which do nothing.
class MockApi {
 public:
  static constexpr std::uint16_t port = 48100;

  struct Step {
    std::string id, tool_name;
    std::string input;  // the model's JSON text
    bool in_subagent = false;
  };

  explicit MockApi(Sandbox& sandbox);

  void play(std::deque<Step> steps);
  // Requests from the main loop or a subagent since play().
  [[nodiscard]] std::size_t requests() const;

 private:
  LocalServer::Response answer(const LocalServer::Request& request);

  mutable std::mutex mutex_;
  std::deque<Step> steps_;
  std::size_t requests_ = 0;
  std::size_t messages_ = 0;
  LocalServer server_;
};

}  // namespace guardfuzz
