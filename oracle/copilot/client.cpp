// `copilot --prompt`, with a mock Chat Completions API as the user's own provider.

#include "oracle/copilot/copilot.hpp"

namespace guardfuzz::copilot {
namespace {

ClientRecipe::Start start(const std::string& api, const std::string& model,
                          const std::map<std::string, std::string>& mcp_urls) {
  Json servers = Json::object();
  for (const auto& [name, url] : mcp_urls)
    servers[name] = {{"type", "http"}, {"url", url}, {"tools", Json::array({"*"})}};
  return {{"--no-auto-update", "--disable-builtin-mcps", "--disable-client-telemetry", "--trust-folder",
           "--allow-all-tools", "--model", model, "--prompt", "go"},
          {{"COPILOT_PROVIDER_BASE_URL", api + "/v1"},
           {"COPILOT_PROVIDER_API_KEY", "dummy"},
           {"COPILOT_OFFLINE", "true"}},
          {{"~/.copilot/mcp-config.json", to_text({{"mcpServers", servers}})}}};
}

ClientRecipe::Files hook_files(const std::vector<Handler>& handlers) {
  Json list = Json::array();
  for (const auto& handler : handlers)
    list.push_back({{"type", "command"}, {"command", handler.command}, {"timeout", handler.timeout}});
  if (handlers.at(0).protocol == &own_style())
    return {{".github/hooks/guard.json", to_text({{"version", 1}, {"hooks", {{"preToolUse", list}}}})}};
  return {{shared_settings_path, to_text({{"hooks", {{"PreToolUse", Json::array({{{"hooks", list}}})}}}})}};
}

Json shell_call(const std::string& command) {
  return {{"name", "bash"}, {"input", {{"command", command}, {"description", "Run the command"}}}};
}

std::vector<Json> turn(const Json& call, const std::string& id) {
  Json delta{{"role", "assistant"}};
  if (call.is_null()) {
    delta["content"] = "done";
  } else {
    const bool free_form = call["input"].is_string();
    const auto* type = free_form ? "custom" : "function";
    const Json use = free_form ? call : Json{{"name", call["name"]}, {"arguments", to_text(call["input"])}};
    delta["tool_calls"].push_back({{"index", 0}, {"id", id}, {"type", type}, {type, use}});
  }
  const Json choice{
      {"index", 0}, {"delta", delta}, {"finish_reason", call.is_null() ? "stop" : "tool_calls"}};
  return {Json{{"id", id},
               {"object", "chat.completion.chunk"},
               {"created", 0},
               {"model", "mock"},
               {"choices", Json::array({choice})}},
          Json("[DONE]")};
}

}  // namespace

const ClientRecipe& recipe() {
  static const ClientRecipe copilot{
      R"(Copilot CLI (\d+\.\d+\.\d+))", "mock", "/chat/completions", start, hook_files, shell_call, turn};
  return copilot;
}

}  // namespace guardfuzz::copilot
