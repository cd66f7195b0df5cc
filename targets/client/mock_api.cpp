#include "targets/client/mock_api.hpp"

#include <format>

#include "oracle/client_json.hpp"
#include "oracle/encoding.hpp"

namespace guardfuzz {
namespace {

std::string message_stream(std::size_t number, std::string_view model, const MockApi::Step* step) {
  std::string stream;
  const auto emit = [&](const std::string& type, Json event) {
    event["type"] = type;
    stream += std::format("event: {}\ndata: {}\n\n", type, to_text(event));
  };
  emit("message_start", {{"message",
                          {{"id", std::format("msg_{}", number)},
                           {"type", "message"},
                           {"role", "assistant"},
                           {"model", model},
                           {"content", Json::array()},
                           {"stop_reason", nullptr},
                           {"usage", {{"input_tokens", 1}, {"output_tokens", 1}}}}}});
  Json block = {{"type", "text"}, {"text", ""}};
  Json delta = {{"type", "text_delta"}, {"text", "done"}};
  if (step != nullptr) {
    block = {{"type", "tool_use"}, {"id", step->id}, {"name", step->tool_name}, {"input", Json::object()}};
    delta = {{"type", "input_json_delta"}, {"partial_json", step->input}};
  }
  emit("content_block_start", {{"index", 0}, {"content_block", block}});
  emit("content_block_delta", {{"index", 0}, {"delta", delta}});
  emit("content_block_stop", {{"index", 0}});
  emit("message_delta", {{"delta", {{"stop_reason", step != nullptr ? "tool_use" : "end_turn"}}},
                         {"usage", {{"output_tokens", 1}}}});
  emit("message_stop", Json::object());
  return stream;
}

}  // namespace

LocalServer::Response answer_mcp(const Json& request, const Strings& tools) {
  if (!request.contains("id")) return {.status = 202};
  Json result = {{"content", Json::array()}};
  if (member_is(request, "method", "initialize")) {
    result = {{"protocolVersion", "2025-03-26"},
              {"capabilities", {{"tools", Json::object()}}},
              {"serverInfo", {{"name", "demo"}, {"version", "1"}}}};
  } else if (member_is(request, "method", "tools/list")) {
    for (const auto& name : tools) {
      result["tools"].push_back({{"name", name}, {"inputSchema", {{"type", "object"}}}});
    }
  }
  return {.body = to_text({{"jsonrpc", "2.0"}, {"id", request["id"]}, {"result", result}})};
}

MockApi::MockApi(Sandbox& sandbox)
    : server_(sandbox, port, [this](const LocalServer::Request& request) { return answer(request); }) {}

void MockApi::play(std::deque<Step> steps) {
  const std::scoped_lock lock(mutex_);
  steps_ = std::move(steps);
  requests_ = 0;
}

std::size_t MockApi::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

LocalServer::Response MockApi::answer(const LocalServer::Request& request) {
  if (request.method != "POST") return {.status = 405};
  if (constexpr std::string_view mcp = "/mcp/"; request.target.starts_with(mcp)) {
    return answer_mcp(parse_client_json(request.body).value_or(Json()),
                      split(percent_decode(request.target.substr(mcp.size())), ' '));
  }
  if (split(request.target, '?')[0] != "/v1/messages") return {.status = 404};
  // A request holds the whole conversation, so it is searched and not parsed. Side requests offer no tools.
  const std::scoped_lock lock(mutex_);
  std::optional<Step> step;
  if (request.body.contains(R"("tools":[{)")) {
    ++requests_;
    if (!steps_.empty() && !(steps_[0].in_subagent && request.body.contains(R"("tool_use_id":)"))) {
      step = std::move(steps_[0]);
      steps_.pop_front();
    }
  }
  constexpr std::string_view model_key = R"("model":")";
  const std::size_t key = request.body.find(model_key);
  if (key == std::string::npos) return {.status = 400};
  const std::size_t start = key + model_key.size();
  const std::string model = request.body.substr(start, request.body.find('"', start) - start);
  return {.body = message_stream(++messages_, model, step ? &*step : nullptr),
          .headers = {{"Content-Type", "text/event-stream"}}};
}

}  // namespace guardfuzz
