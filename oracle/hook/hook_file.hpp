#pragma once

#include <functional>
#include <optional>
#include <span>

#include "oracle/agent.hpp"
#include "oracle/hook/schema.hpp"

namespace guardfuzz {

// One hook file while an agent's loader reads it. What the loader finds goes into `hooks`.
class HookFile {
 public:
  enum class Syntax { json, json_with_comments, toml };

  // A file that does not parse is discarded at once.
  HookFile(const SettingsSource& source, Syntax syntax, std::string_view client, AgentHooks& hooks);

  // Null if the file does not parse.
  [[nodiscard]] const Json& content() const { return content_; }
  // Null if there is no such value.
  [[nodiscard]] const Json& at(const std::string& pointer) const;
  // The pointers of the items of the list there.
  [[nodiscard]] Strings items(const std::string& pointer) const;
  [[nodiscard]] SourcePlace place_of(const std::string& pointer) const;
  [[nodiscard]] bool discarded() const { return discarded_; }

  void add(Handler handler, const std::string& pointer);
  // The client drops the whole file for this reason, which has no full stop. Only the first reason is
  // reported.
  void discard(const std::string& pointer, std::string_view reason, std::string hint = "Correct it.");
  // The client drops only this handler.
  void skip(const std::string& pointer, std::string_view reason);
  // Reports the keys of a handler that only Claude Code reads, if the handler cannot work without them.
  void check_arguments(const std::string& pointer);
  void report(std::string cause, const std::string& pointer, std::string detail, std::string hint);

 private:
  void parse_json(std::string_view text);
  void parse_toml(std::string_view text);

  const SettingsSource& source_;
  std::string_view client_;
  AgentHooks& hooks_;
  std::size_t earlier_handlers_;
  Json content_;
  std::function<std::size_t(const std::string& pointer)> line_of_;
  bool discarded_ = false;
};

// Drops every handler because of the setting at that place.
void switch_hooks_off(AgentHooks& hooks, const SourcePlace& setting);

// The text members of an object.
Handler::Variables variables_in(const Json& object);

}  // namespace guardfuzz
