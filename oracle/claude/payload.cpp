#include "oracle/hook/payload.hpp"

#include <algorithm>
#include <cctype>
#include <format>

#include "oracle/client_json.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

const char* effort_of(const Envelope& envelope) {
  return envelope.client >= since::medium_effort ? "medium" : "high";
}

}  // namespace

const Strings& built_in_tools() {
  static const Strings tools =
      split("Bash Read Write Edit Grep Glob WebFetch WebSearch NotebookEdit Agent Monitor", ' ');
  return tools;
}

std::optional<McpTool> mcp_tool_named(const std::string& tool_name) {
  constexpr std::string_view prefix = "mcp__";
  if (!tool_name.starts_with(prefix)) return std::nullopt;
  const auto rest = tool_name.substr(prefix.size());
  const auto end = rest.find("__");
  return {{rest.substr(0, end), end == std::string::npos ? "" : rest.substr(end + 2)}};
}

std::string project_slug(std::string project) {
  std::ranges::replace_if(project, [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return project;
}

std::string payload_body(const ToolCall& call, const Envelope& envelope) {
  Json payload = {{"session_id", made_up_session},
                  {"transcript_path", std::format("{}/.claude/projects/{}/{}.jsonl", envelope.home,
                                                  project_slug(envelope.project), made_up_session)},
                  {"cwd", envelope.cwd},
                  {"prompt_id", "00000000-0000-4000-8000-000000000002"},
                  {"permission_mode", envelope.permission_mode}};
  if (!envelope.agent_type.empty()) {
    payload["agent_id"] = "a0000000000000001";
    payload["agent_type"] = envelope.agent_type;
  }
  payload["effort"] = {{"level", effort_of(envelope)}};
  if (envelope.client >= since::model_in_payload) {
    payload["model"] = envelope.model;
    payload["context_window"] = {{"context_window_size", 1000000}};
  }
  payload["hook_event_name"] = "PreToolUse";
  payload["tool_name"] = call.tool_name;
  payload["tool_input"] = call.tool_input;
  payload["tool_use_id"] = "toolu_000000000000000000000001";
  if (const auto mcp = mcp_tool_named(call.tool_name);
      mcp && envelope.client >= since::mcp_server_in_payload) {
    payload["mcp_server"] = {{"name", mcp->server}, {"source", "dynamic"}};
  }
  return to_client_text(payload);
}

std::string payload_text(const ToolCall& call, const Envelope& envelope) {
  return payload_body(call, envelope) + '\n';
}

std::map<std::string, std::string> hook_environment(const Envelope& envelope) {
  return {{"AI_AGENT", "claude-code_" + replace_all(envelope.client.text(), ".", "-") + "_harness"},
          {"CLAUDECODE", "1"},
          {"CLAUDE_CODE_CHILD_NOTES_DIR",
           std::format("/tmp/claude-1000/{}/{}/started", project_slug(envelope.project), made_up_session)},
          {"CLAUDE_CODE_CHILD_SESSION", "1"},
          {"CLAUDE_CODE_ENTRYPOINT", "sdk-cli"},
          {"CLAUDE_CODE_PERSONS_COREDUMP_FILTER", "0x33"},
          {"CLAUDE_CODE_SESSION_ATTENDED", "0"},
          {"CLAUDE_CODE_SESSION_ID", std::string(made_up_session)},
          {"CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS", "0"},
          {"CLAUDE_EFFORT", effort_of(envelope)},
          {"CLAUDE_PROJECT_DIR", envelope.project},
          {"COREPACK_ENABLE_AUTO_PIN", "0"},
          {"NoDefaultCurrentDirectoryInExePath", "1"}};
}

}  // namespace guardfuzz
