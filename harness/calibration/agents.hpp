#pragma once

// Questions for the agents that are driven by a recipe. The rows are in corpus/recordings/agents/.

#include "harness/calibration/topic.hpp"
#include "oracle/agent.hpp"

namespace guardfuzz::calibration {

std::vector<Topic> agent_reply_topics(const Agent& agent);
Topic agent_payload_topic(const Agent& agent);
std::vector<Topic> agent_file_topics(const Agent& agent);

// What the oracle says of a row, in the row's own shape.
Json predicted_reply(const Agent& agent, const Json& row);
Json predicted_payload(const Agent& agent, const Json& row);
Json predicted_firings(const Agent& agent, const Json& row);
Json predicted_permission(const Json& row);

// Odd replies, put together at random from the parts of every agent's.
Rows drawn_replies(const Agent& agent, std::uint64_t seed, std::size_t count);

}  // namespace guardfuzz::calibration
