// `gemini --prompt`, against a mock Gemini API.

#include "oracle/gemini/gemini.hpp"

namespace guardfuzz::gemini {
namespace {

ClientRecipe::Start start(const std::string& api, const std::string& model,
                          const std::map<std::string, std::string>& mcp_urls) {
  Json settings{{"security", {{"auth", {{"selectedType", "gemini-api-key"}}}}},
                {"privacy", {{"usageStatisticsEnabled", false}}},
                {"general", {{"enableAutoUpdate", false}, {"enableAutoUpdateNotification", false}}}};
  for (const auto& [name, url] : mcp_urls) settings["mcpServers"][name]["httpUrl"] = url;
  return {{"--approval-mode", "yolo", "--model", model, "--prompt", "go"},
          {{"GEMINI_API_KEY", "dummy"},
           {"GOOGLE_GEMINI_BASE_URL", api},
           {"GEMINI_CLI_NO_RELAUNCH", "true"},
           {"GEMINI_CLI_TRUST_WORKSPACE", "true"}},
          {{"~/.gemini/settings.json", to_text(settings)}}};
}

ClientRecipe::Files hook_files(const std::vector<Handler>& handlers) {
  Json groups = Json::array();
  for (const auto& handler : handlers)
    groups.push_back(
        {{"hooks",
          {{{"type", "command"}, {"command", handler.command}, {"timeout", handler.timeout * 1000}}}}});
  return {{".gemini/settings.json", to_text({{"hooks", {{"BeforeTool", groups}}}})}};
}

Json shell_call(const std::string& command) {
  return {{"name", "run_shell_command"}, {"input", {{"command", command}}}};
}

std::vector<Json> turn(const Json& call, const std::string& /*id*/) {
  const Json part = call.is_null()
                        ? Json{{"text", "done"}}
                        : Json{{"functionCall", {{"name", call["name"]}, {"args", call["input"]}}}};
  const Json candidate{{"content", {{"role", "model"}, {"parts", Json::array({part})}}},
                       {"finishReason", "STOP"}};
  return {Json{{"candidates", Json::array({candidate})}}};
}

}  // namespace

const ClientRecipe& recipe() {
  static const ClientRecipe gemini{R"(^(\d+\.\d+\.\d+)\S*\s*$)",
                                   "gemini-2.5-pro",
                                   ":streamGenerateContent",
                                   start,
                                   hook_files,
                                   shell_call,
                                   turn};
  return gemini;
}

}  // namespace guardfuzz::gemini
