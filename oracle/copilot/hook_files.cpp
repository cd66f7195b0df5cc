// Hook files, which lose only an invalid handler, and settings files, which one invalid handler of any event
// discards.

#include <algorithm>
#include <filesystem>
#include <format>
#include <set>

#include "oracle/copilot/copilot.hpp"
#include "oracle/hook/hook_file.hpp"

namespace guardfuzz::copilot {
namespace {

// Either spelling of an event counts. Others are ignored.
bool is_known_event(const std::string& event) {
  static const std::set<std::string> events{"sessionstart",       "sessionend",   "userpromptsubmitted",
                                            "userpromptsubmit",   "pretooluse",   "posttooluse",
                                            "posttoolusefailure", "agentstop",    "stop",
                                            "subagentstart",      "subagentstop", "erroroccurred",
                                            "precompact",         "notification", "permissionrequest"};
  return events.contains(to_lower(event));
}

// Any other event ignores its matchers.
bool takes_matcher(const std::string& event) {
  static const std::set<std::string> events{"pretooluse",   "posttooluse", "permissionrequest",
                                            "notification", "precompact",  "subagentstart"};
  return events.contains(to_lower(event));
}

// Why the client refuses a handler; empty if it does not.
std::string handler_problem(const Json& json, const std::string& event) {
  using enum ValueType;
  if (!json.is_object()) return "A handler must be an object";
  const std::string_view types = to_lower(event) == "sessionstart" ? "command http prompt" : "command http";
  const std::vector<SchemaField> fields{{"type", choice, SchemaField::Need::optional, types},
                                        {"bash"},
                                        {"powershell"},
                                        {"command"},
                                        {"exec"},
                                        {"cwd"},
                                        {"env", text_map},
                                        {"timeoutSec", positive},
                                        {"timeout", positive},
                                        {"matcher", takes_matcher(event) ? filled_text : any}};
  if (const auto problems = schema_problems(json, fields); !problems.empty()) return problems[0].message;
  if (member_is(json, "type", "http"))
    return to_lower(event) != "pretooluse" || string_member(json, "url").starts_with("https://")
               ? ""
               : "The `url` must start with https://";
  const bool has_script = json.contains("bash") || json.contains("powershell") || json.contains("command");
  return member_is(json, "type", "prompt") || has_script != json.contains("exec")
             ? ""
             : "A handler needs either `bash`, `command` or `powershell`, or `exec`";
}

class Reader {
 public:
  Reader(HookFile& file, bool is_settings) : file_(file), is_settings_(is_settings) {}

  void read_event(const std::string& event) {
    event_ = event;
    protocol_ = event == own_style().traits.event      ? &own_style()
                : event == claude_style().traits.event ? &claude_style()
                                                       : nullptr;
    const auto list = child_pointer("/hooks", event);
    if (!file_.at(list).is_array()) return file_.discard(list, std::format("`{}` must be a list", event));
    for (const auto& item : file_.items(list)) {
      if (!file_.at(item + "/hooks").is_array()) read_handler(item, item);
      for (const auto& member : file_.items(item + "/hooks")) read_handler(member, item);
    }
  }

 private:
  // `group` has the matcher, and may be the handler itself.
  void read_handler(const std::string& pointer, const std::string& group) {
    Json json = file_.at(pointer);
    if (const Json* matcher = find_member(file_.at(group), "matcher"); matcher != nullptr && json.is_object())
      json["matcher"] = *matcher;
    if (const auto problem = handler_problem(json, event_); !problem.empty()) {
      const bool empty_matcher = member_is(json, "matcher", "");
      if (is_settings_)
        file_.discard(empty_matcher ? group + "/matcher" : pointer, problem,
                      empty_matcher ? "Leave `matcher` out, which means the same in Claude Code."
                                    : "Correct it, or move this hook to a file that only Claude Code reads.");
      if (protocol_ != nullptr) file_.skip(pointer, problem);
      return;
    }
    if (protocol_ == nullptr) return;
    Handler handler{
        .type = json.value("type", "command"),
        .command = json.value("bash", string_member(json, "command")),
        .url = string_member(json, "url"),
        .timeout = json.value("timeoutSec", json.value("timeout", protocol_->traits.usual_timeout)),
        .matcher = string_member(json, "matcher"),
        .protocol = protocol_,
        .environment = variables_in(file_.at(pointer + "/env")),
        .directory = string_member(json, "cwd")};
    if (json.contains("exec")) {
      handler.command = json["exec"];
      handler.args.emplace();
      for (const auto& item : file_.items(pointer + "/args"))
        handler.args->push_back(file_.at(item).is_string() ? file_.at(item).get<std::string>() : "");
    } else if (handler.type == "command" && handler.command.empty()) {
      return file_.report("settings.no-bash", pointer,
                          "The handler has no command for Linux, so Copilot CLI fails it and denies every "
                          "call that it matches.",
                          "Add `bash` or `command`.");
    } else {
      file_.check_arguments(pointer);
    }
    file_.add(std::move(handler), pointer);
  }

  HookFile& file_;
  bool is_settings_;
  std::string event_;
  const Protocol* protocol_ = nullptr;
};

}  // namespace

AgentHooks load_hook_files(const std::vector<SettingsSource>& files) {
  AgentHooks hooks;
  std::optional<SourcePlace> switched_off;
  for (const auto& source : files) {
    const std::filesystem::path path(source.path);
    const bool is_settings =
        path.filename().string().starts_with("settings.") && path.parent_path().filename() != "hooks";
    HookFile file(source, HookFile::Syntax::json, own_style().traits.client, hooks);
    if (source.scope == Scope::user && path.parent_path().filename() == ".claude")
      file.discard("", "Claude Code's settings are read only from a project",
                   "Put the hook in ~/.copilot/hooks/ or in the project.");
    if (!is_settings && file.content().contains("version") && file.at("/version") != 1)
      file.discard("/version", "`version` must be 1");
    if (const auto* key = "/disableAllHooks"; file.at(key) == true) {
      if (!is_settings) file.discard(key, "`disableAllHooks` is set", "Remove it.");
      if (is_settings) switched_off = file.place_of(key);
    }
    Reader reader(file, is_settings);
    for (const auto& [event, list] : file.at("/hooks").items()) {
      if (is_known_event(event)) reader.read_event(event);
    }
  }
  if (!switched_off) return hooks;
  // An administrator's hooks cannot be switched off.
  const auto is_policy = [&](const Handler& handler) {
    return std::ranges::find(files, handler.source.file, &SettingsSource::path)->scope == Scope::managed;
  };
  std::vector<Handler> policy;
  std::ranges::copy_if(hooks.handlers, std::back_inserter(policy), is_policy);
  std::erase_if(hooks.handlers, is_policy);
  switch_hooks_off(hooks, *switched_off);
  hooks.handlers = std::move(policy);
  return hooks;
}

}  // namespace guardfuzz::copilot
