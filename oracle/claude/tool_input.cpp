#include <algorithm>
#include <filesystem>
#include <map>
#include <vector>

#include "oracle/client_json.hpp"
#include "oracle/hook/payload.hpp"
#include "oracle/hook/schema.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {
namespace tool_input {

using enum ValueType;
constexpr auto required = SchemaField::Need::required;
constexpr auto optional = SchemaField::Need::optional;
using Schema = std::vector<SchemaField>;

// Each tool's keys, in the order in which hooks see them.
const Schema* schema_of(const std::string& tool) {
  // clang-format off
  static const std::map<std::string, Schema> schemas = {
      {"Agent", {{"description", text, required}, {"prompt", text, required}, {"subagent_type"}, {"model"},
                 {"effort"}, {"run_in_background", boolean}, {"isolation"}}},
      {"Bash", {{"command", text, required}, {"timeout", number}, {"description"},
                {"run_in_background", boolean}, {"dangerouslyDisableSandbox", boolean},
                {"allowed_domains", texts}}},
      {"Edit", {{"file_path", text, required}, {"old_string", text, required}, {"new_string", text, required},
                {"replace_all", boolean}}},
      {"Glob", {{"pattern", text, required}, {"path"}}},
      {"Grep", {{"pattern", text, required}, {"path"}, {"glob"},
                {"output_mode", choice, optional, "content files_with_matches count"}, {"-B", number},
                {"-A", number}, {"-C", number}, {"context", number}, {"-n", boolean}, {"-i", boolean},
                {"-o", boolean}, {"type"}, {"head_limit", number}, {"offset", number}, {"multiline", boolean}}},
      {"Monitor", {{"description", text, required}, {"timeout_ms", positive}, {"command"}, {"ws", object}}},
      {"NotebookEdit", {{"notebook_path", text, required}, {"cell_id"}, {"new_source", text, required},
                        {"cell_type", choice, optional, "code markdown"},
                        {"edit_mode", choice, optional, "replace insert delete"}}},
      {"Read", {{"file_path", text, required}, {"offset", whole}, {"limit", whole}, {"pages"},
                {"allow_large", boolean}}},
      {"WebFetch", {{"url", url, required}, {"prompt", text, required}, {"offset", whole}}},
      {"WebSearch", {{"query", text, required}, {"allowed_domains", texts}, {"blocked_domains", texts}}},
      {"Write", {{"file_path", text, required}, {"content", text, required}}}};
  // clang-format on
  const auto found = schemas.find(tool);
  return found == schemas.end() ? nullptr : &found->second;
}

// Models quote numbers and booleans, and the client takes them.
Json coerced(const Json& value, ValueType type) {
  if (!value.is_string()) return value;
  if (type == boolean && (value == "true" || value == "false")) return value == "true";
  if (type != number && type != whole) return value;
  const std::string_view written = js_trim(value.get_ref<const std::string&>());
  return js_search(R"(^-?\d+(\.\d+)?$)", written) ? parse_client_json(written).value_or(value) : value;
}

Json known_keys(const Json& input, const Schema& schema) {
  Json known = Json::object();
  for (const SchemaField& field : schema) {
    if (const Json* value = find_member(input, field.name)) known[field.name] = coerced(*value, field.type);
  }
  return known;
}

std::string schema_refusal(const Json& input, const Schema& schema) {
  if (const auto problems = schema_problems(input, schema); !problems.empty()) return problems[0].message;
  const std::string command = string_member(input, "command");
  unsigned char last = 0;
  for (const unsigned char c : command) {
    if ((c < 0x20 && c != '\t' && c != '\n') || c == 0x7F || (last == 0xC2 && c < 0xA0)) {
      return "the command holds a control character";
    }
    last = c;
  }
  return "";
}

std::string without_trailing_blanks(std::string_view content) {
  std::string result;
  while (!content.empty()) {
    const std::size_t end = std::min(content.find_first_of("\r\n"), content.size());
    result.append(js_trim_end(content.substr(0, end))).append(content.substr(end, 1));
    content.remove_prefix(std::min(end + 1, content.size()));
  }
  return result;
}

// What the client mends in a model's input before it checks it.
void repair(const std::string& tool, Json& input) {
  if (tool == "Write" && input.contains("path") && !input.contains("file_path")) {
    const Json path = input["path"];
    input.erase("path");
    input["file_path"] = path;
  }
  if (tool == "Edit") input.emplace("replace_all", false);
  if (tool == "Monitor") input.emplace("timeout_ms", 300000);
  if (tool != "Read") return;
  for (const auto& [key, least] : {std::pair{"offset", 0}, {"limit", 1}}) {
    const Json* value = find_member(input, key);
    if (value != nullptr && value->is_number() && value->get<double>() < least) input.erase(key);
  }
}

std::string file_refusal(const std::string& tool, const Json& input, const std::string& home) {
  const std::string path = string_member(input, "file_path");
  if (path.contains('\0')) return "the path holds a NUL";
  if (tool == "Read") {
    if (js_search(
            R"(^/(dev/(zero|u?random|full|tty|console|std(in|out|err)|fd/[012])|proc/.*/(environ|cmdline|fd/[012]))$)",
            path)) {
      return "Read refuses device and process files";
    }
    if (js_search(R"(\.(?i:exe|dll|so|bin|zip|tar|gz|sqlite3?|db|pyc|class|jar|wasm)$)", path)) {
      return "Read refuses binary files";
    }
    return "";
  }
  if (path == home) return "the path is a folder";
  if (tool != "Edit") return "";
  if (input["old_string"] == input["new_string"]) return "the old and the new text are the same";
  return path.ends_with(".ipynb") ? "Edit refuses notebooks" : "";
}

void normalize(const std::string& tool, Json& input, const std::string& home, const std::string& cwd) {
  if (tool == "Bash") {
    auto& command = input["command"].get_ref<std::string&>();
    if (const std::string prefix = "cd " + cwd + " && "; command.starts_with(prefix)) {
      command.erase(0, prefix.size());
    }
  } else if (tool == "WebFetch") {
    std::string address(js_trim(input["url"].get_ref<std::string&>()));
    std::erase_if(address, [](char c) { return c == '\t' || c == '\n' || c == '\r'; });
    input["url"] = address;
  } else if (tool == "NotebookEdit") {
    input["notebook_path"] = absolute_tool_path(string_member(input, "notebook_path"), home, cwd);
  } else if (input.contains("file_path")) {
    const std::string path = absolute_tool_path(string_member(input, "file_path"), home, cwd);
    input["file_path"] = path;
    // Trailing spaces are line breaks in Markdown.
    if (to_lower(path).ends_with(".md") || to_lower(path).ends_with(".mdx")) return;
    for (const char* key : {"content", "new_string"}) {
      if (input.contains(key)) input[key] = without_trailing_blanks(string_member(input, key));
    }
  }
}

}  // namespace tool_input
}  // namespace

std::string absolute_tool_path(std::string_view path, const std::string& home, const std::string& cwd) {
  std::string full(js_trim(path));
  const bool in_home = full == "~" || full.starts_with("~/");
  const bool relative = !in_home && !full.starts_with('/');
  const bool keeps_slash = !relative && full.ends_with('/');
  if (in_home) full.replace(0, 1, home);
  if (relative) full = cwd + "/" + full;
  full = std::filesystem::path("/." + full).lexically_normal().string();
  if (!keeps_slash && full.size() > 1 && full.ends_with('/')) full.pop_back();
  return full;
}

ToolCall in_sent_order(ToolCall call) {
  const auto* schema = tool_input::schema_of(call.tool_name);
  if (schema == nullptr) return call;
  Json ordered = Json::object();
  for (const SchemaField& field : *schema) {
    if (call.tool_input.contains(field.name)) ordered[field.name] = nullptr;
  }
  for (auto& [key, value] : call.tool_input.items()) ordered[key] = std::move(value);
  return {call.tool_name, std::move(ordered)};
}

SentCall as_sent(const ToolCall& call, const std::string& home, const std::string& cwd) {
  const std::string tool = call.tool_name == "Task" ? "Agent" : call.tool_name;
  if (!call.tool_input.is_object()) return {.refusal = "the input is not an object"};
  if (tool == "MultiEdit") return {.refusal = "the client no longer has a MultiEdit tool"};
  const auto* schema = tool_input::schema_of(tool);
  if (schema == nullptr) return {.call = call};

  Json given = call.tool_input;
  tool_input::repair(tool, given);
  Json input = tool_input::known_keys(given, *schema);
  for (const auto& [key, value] : given.items()) {
    if (tool != "Agent" && !input.contains(key)) return {.refusal = tool + " takes no `" + key + "`"};
  }
  std::string refusal = tool_input::schema_refusal(input, *schema);
  if (!refusal.empty()) return {.refusal = refusal};
  if (tool == "WebSearch" && string_member(input, "query").size() < 2)
    return {.refusal = "the query is too short"};
  if (tool == "WebFetch" && js_search(R"(\\u[0-9A-Fa-f]{4})", string_member(input, "url")))
    return {.refusal = "the URL holds a \\uXXXX escape"};
  tool_input::normalize(tool, input, home, cwd);
  if (input.contains("file_path")) refusal = tool_input::file_refusal(tool, input, home);
  if (tool == "Write" && input["file_path"] == cwd) refusal = "the path is a folder";
  if (!refusal.empty()) return {.refusal = refusal};
  return {.call = ToolCall{tool, std::move(input)}};
}

std::string rewrite_problem(const ToolCall& rewritten) {
  const auto* schema = tool_input::schema_of(rewritten.tool_name);
  if (schema == nullptr) return "";
  return tool_input::schema_refusal(tool_input::known_keys(rewritten.tool_input, *schema), *schema);
}

}  // namespace guardfuzz
