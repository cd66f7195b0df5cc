// `codex exec`, with a mock Responses API as its model provider.

#include <format>

#include "oracle/codex/codex.hpp"

namespace guardfuzz::codex {
namespace {

ClientRecipe::Start start(const std::string& api, const std::string& model,
                          const std::map<std::string, std::string>& mcp_urls) {
  auto configuration = std::format(R"(model_provider = "mock"
model_providers.mock = {{ name = "mock", base_url = "{}/v1", env_key = "MOCK_API_KEY", wire_api = "responses" }}
analytics.enabled = false
features.plugins = false
)",
                                   api);
  for (const auto& [name, url] : mcp_urls)
    configuration += std::format("mcp_servers.{}.url = \"{}\"\n", name, url);
  return {{"exec", "--sandbox", "danger-full-access", "--model", model, "--trust", "--skip-git-repo-check",
           "--dangerously-bypass-hook-trust", "go"},
          {{"MOCK_API_KEY", "dummy"}},
          {{"~/.codex/config.toml", configuration}}};
}

ClientRecipe::Files hook_files(const std::vector<Handler>& handlers) {
  Json groups = Json::array();
  for (const auto& handler : handlers)
    groups.push_back({{"hooks",
                       {{{"type", "command"},
                         {"command", handler.command},
                         {"timeout", static_cast<int>(handler.timeout)}}}}});
  return {{".codex/hooks.json", to_text({{"hooks", {{"PreToolUse", groups}}}})}};
}

Json shell_call(const std::string& command) {
  return {{"name", "exec_command"}, {"input", {{"cmd", command}}}};
}

std::vector<Json> turn(const Json& call, const std::string& id) {
  Json item{
      {"type", "message"}, {"role", "assistant"}, {"content", {{{"type", "output_text"}, {"text", "done"}}}}};
  if (!call.is_null()) {
    item = call;
    item["call_id"] = id;
    item["type"] = call["input"].is_string() ? "custom_tool_call" : "function_call";
    if (!call["input"].is_string()) item["arguments"] = to_text(call["input"]);
  }
  return {{{"type", "response.created"}, {"response", {{"id", id}}}},
          {{"type", "response.output_item.done"}, {"item", item}},
          {{"type", "response.completed"}, {"response", {{"id", id}}}}};
}

}  // namespace

const ClientRecipe& recipe() {
  static const ClientRecipe codex{
      R"(^codex-cli (\d+\.\d+\.\d+))", "gpt-5.5", "/responses", start, hook_files, shell_call, turn};
  return codex;
}

}  // namespace guardfuzz::codex
