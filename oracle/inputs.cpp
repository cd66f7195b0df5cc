#include "oracle/inputs.hpp"

#include "oracle/choice.hpp"
#include "oracle/encoding.hpp"

namespace guardfuzz {
namespace {

Json written_input(const Json& input) { return input; }
Json written_input(const ProxyCase& input) { return input.to_json(); }
Json written_input(const RawBytes& input) { return {{"raw", percent_encode(input.bytes)}}; }

Json written_call(const Action& action) {
  auto call = tool_call_of(action);
  return {{"tool_name", call.tool_name}, {"tool_input", std::move(call.tool_input)}};
}

Action read_call(const Json& json) { return action_of({json.at("tool_name"), json.at("tool_input")}); }

Json written_input(const HookInput& input) {
  auto json = written_call(input.action);
  for (const auto& action : input.before) json["before"].push_back(written_call(action));
  if (auto envelope = json_of(input.circumstances); !envelope.empty()) json["envelope"] = std::move(envelope);
  return json;
}

Json written_input(const SettingsInput& input) {
  Json json{{"settings", {{name_of(input.scope), input.settings.at(input.scope)}}},
            {"scope", name_of(input.scope)},
            {"kind", input.kind},
            {"group", input.group}};
  for (const auto& [scope, text] : input.settings) json["settings"][name_of(scope)] = text;
  if (!input.files.empty()) json["files"] = input.files;
  return json;
}

Json written_input(const MatcherInput& questions) {
  auto json = question_json(questions.back());
  if (questions.size() > 1) json["same_as"] = question_json(questions.front());
  return json;
}

std::string hook_gist(const HookInput& input, std::size_t limit) {
  const auto [tool, arguments] = input.call();
  const bool command_alone = tool == "Bash" && arguments.size() == 1 && arguments.contains("command");
  auto text = abbreviate(
      command_alone ? string_member(arguments, "command") : tool + " " + to_text(arguments), limit);
  for (const auto& action : input.before) text += "   after " + hook_gist({action}, limit);
  const auto envelope = json_of(input.circumstances);
  return envelope.empty() ? text : text + "   with " + to_text(envelope);
}

}  // namespace

Json input_json(const CaseInput& input) {
  return std::visit([](const auto& one) { return written_input(one); }, input);
}

HookInput read_hook_input(const Json& json) {
  return {read_call(json), parse_circumstances(json.value("envelope", Json::object())),
          mapped(json.value("before", std::vector<Json>()), read_call)};
}

SettingsInput read_settings_input(const Json& json) {
  const auto scope_named = [](const std::string& name) {
    return choose_by_name(every_scope, name, [](Scope scope) { return name_of(scope); });
  };
  SettingsInput input{{},
                      scope_named(json.at("scope")),
                      json.at("kind"),
                      json.at("group"),
                      json.value("files", Json::object())};
  for (const auto& [scope, text] : json.at("settings").items()) input.settings[scope_named(scope)] = text;
  input.settings.try_emplace(input.scope);
  return input;
}

std::string gist_of(const CaseInput& input, std::size_t limit) {
  if (const auto* hook = std::get_if<HookInput>(&input)) return hook_gist(*hook, limit);
  if (const auto* files = std::get_if<SettingsInput>(&input))
    return std::format("{}: {}", name_of(files->scope),
                       abbreviate(trim(files->settings.at(files->scope)), limit));
  if (const auto* raw = std::get_if<RawBytes>(&input))
    return raw->bytes.empty() ? "(no bytes)" : abbreviate(raw->bytes, limit);
  const auto* proxy = std::get_if<ProxyCase>(&input);
  return abbreviate(proxy == nullptr ? to_text(input_json(input)) : proxy->summary(), limit);
}

}  // namespace guardfuzz
