#include "oracle/hook/hook_file.hpp"

#include <algorithm>
#include <format>
#include <memory>
#include <sstream>

#include "oracle/client_json.hpp"
#include "oracle/toml.hpp"

namespace guardfuzz {
namespace {

// Comments become spaces, so that every value keeps its line.
std::string without_json_comments(std::string text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (const auto opening = std::string_view(text).substr(at, 2);
               opening == "//" || opening == "/*") {
      const std::string_view closing = opening == "//" ? "\n" : "*/";
      const auto found = text.find(closing, at + 2);
      const auto end = found == std::string::npos ? text.size() : found + closing.size();
      std::ranges::replace_if(std::span(text).subspan(at, end - at), [](char c) { return c != '\n'; }, ' ');
      at = end - 1;
    }
  }
  return text;
}

}  // namespace

HookFile::HookFile(const SettingsSource& source, Syntax syntax, std::string_view client, AgentHooks& hooks)
    : source_(source), client_(client), hooks_(hooks), earlier_handlers_(hooks.handlers.size()) {
  if (syntax == Syntax::toml) {
    parse_toml(source.bytes);
  } else {
    parse_json(syntax == Syntax::json ? source.bytes : without_json_comments(source.bytes));
  }
}

void HookFile::parse_json(std::string_view text) {
  JsonError error;
  auto parsed = parse_client_json(text, &error);
  if (parsed && parsed->is_object()) {
    content_ = std::move(*parsed);
    line_of_ = [map = SourceMap(text)](const std::string& pointer) { return map.find(pointer).line; };
    return;
  }
  line_of_ = [line = position_at(text, error.offset).line](const std::string&) { return line; };
  if (without_bom(text).size() < text.size())
    return discard("", "The file starts with a byte order mark", "Save it as UTF-8 without one.");
  discard("", parsed ? "The file holds no JSON object"
                     : std::format("The file is not valid JSON ({})", error.message));
}

void HookFile::parse_toml(std::string_view text) {
  try {
    const auto table = std::make_shared<const toml::table>(toml::parse(text));
    std::ostringstream json;
    json << toml::json_formatter(*table);
    content_ = parse_client_json(json.str()).value_or(Json::object());
    line_of_ = [table](const std::string& pointer) {
      toml::node_view<const toml::node> node(*table);
      for (const auto& step : split(pointer, '/')) {
        const auto index = parse_number<std::size_t>(step);
        if (const auto inner = index ? node[*index] : node[step]) node = inner;
      }
      return std::max<std::size_t>(1, node.node()->source().begin.line);
    };
  } catch (const toml::parse_error& error) {
    line_of_ = [line = error.source().begin.line](const std::string&) { return line; };
    discard("", "The file is not valid TOML");
  }
}

const Json& HookFile::at(const std::string& pointer) const {
  static const Json none;
  const Json::json_pointer path(pointer);
  return content_.contains(path) ? content_.at(path) : none;
}

Strings HookFile::items(const std::string& pointer) const {
  Strings pointers;
  const Json& list = at(pointer);
  for (std::size_t i = 0; list.is_array() && i < list.size(); ++i)
    pointers.push_back(child_pointer(pointer, i));
  return pointers;
}

SourcePlace HookFile::place_of(const std::string& pointer) const { return {source_.path, line_of_(pointer)}; }

void HookFile::add(Handler handler, const std::string& pointer) {
  if (discarded_) return;
  handler.pointer = pointer;
  handler.source = place_of(pointer);
  hooks_.handlers.push_back(std::move(handler));
}

void HookFile::discard(const std::string& pointer, std::string_view reason, std::string hint) {
  report(std::format("settings.discarded.{}", name_of(source_.scope)), pointer,
         std::format("{}, so {} runs none of the hooks in this file.", reason, client_), std::move(hint));
  discarded_ = true;
  hooks_.handlers.resize(earlier_handlers_);
}

void HookFile::skip(const std::string& pointer, std::string_view reason) {
  report("settings.handler-skipped", pointer, std::format("{}, so {} never runs this hook.", reason, client_),
         "Correct it, or remove the hook.");
}

void HookFile::check_arguments(const std::string& pointer) {
  if (const Json& arguments = at(pointer + "/args"); !arguments.is_array() || arguments.empty()) return;
  report("settings.args-ignored", pointer + "/args",
         std::format("{} ignores `args`, and runs the command without them.", client_),
         "Write the whole command line in `command`.");
}

void HookFile::report(std::string cause, const std::string& pointer, std::string detail, std::string hint) {
  if (!discarded_)
    hooks_.problems.push_back({std::move(cause), place_of(pointer), std::move(detail), std::move(hint)});
}

void switch_hooks_off(AgentHooks& hooks, const SourcePlace& setting) {
  if (hooks.handlers.empty()) return;
  hooks.problems.push_back({"settings.hooks-off", hooks.handlers[0].source,
                            std::format("The setting at {} switches it off.", setting.text()),
                            "Remove the setting that switches the hook off."});
  hooks.handlers.clear();
}

Handler::Variables variables_in(const Json& object) {
  Handler::Variables variables;
  for (const auto& [name, value] : object.items()) {
    if (object.is_object() && value.is_string()) variables[name] = value;
  }
  return variables;
}

}  // namespace guardfuzz
