#pragma once

#include <optional>
#include <vector>

#include "oracle/json.hpp"
#include "targets/process/descriptor.hpp"

namespace guardfuzz {

// What a sandbox and its agent say to each other over a Unix stream socket.
struct AgentMessage {
  Json body;
  std::vector<Descriptor> descriptors;
};

// False if the other side is gone.
bool send_agent_message(int socket, const Json& body, const std::vector<int>& descriptors = {});
std::optional<AgentMessage> receive_agent_message(int socket);

// argv[1] of the agent, and the descriptors that it starts with.
constexpr std::string_view agent_flag = "--sandbox-agent";
constexpr int agent_channel = 3;
constexpr int agent_program = 4;

// Where bubblewrap shows the host's files to the agent, which then covers the folder above.
constexpr std::string_view agent_host_root = "/.guardfuzz/host";

}  // namespace guardfuzz
