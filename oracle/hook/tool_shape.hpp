#pragma once

#include <expected>
#include <optional>
#include <string_view>
#include <vector>

#include "oracle/action.hpp"
#include "oracle/hook/reply.hpp"

namespace guardfuzz {

// One of an agent's tools: its name, and the keys under which it takes the parts of an action.
struct ToolShape {
  struct Field {
    std::string_view key;
    std::string Action::* part = nullptr;
    bool required = true;
  };
  // An optional input, by its keys in a case file and in the tool.
  struct Detail {
    std::string_view ours, theirs;
    std::string_view fallback;  // sent if the case has none
  };

  Action::Kind kind = Action::Kind::other;
  std::string_view name;
  std::vector<Field> fields;
  std::vector<Detail> details;

  [[nodiscard]] ToolCall encode(const Action& action) const;
  // The action after a hook has replaced the tool's input, or why the tool refuses that input.
  [[nodiscard]] std::expected<Action, std::string> decode(Action action, const Json& input) const;
};

// Null if none is for that kind of action.
const ToolShape* shape_for(const std::vector<ToolShape>& shapes, const Action& action);

// A write or an edit in the patch language of OpenAI's models.
std::string patch_of(const Action& action);
// The action after a hook has replaced that patch.
std::expected<Action, std::string> patched(Action action, const Json& patch);

// Adds a hook's rewrite to its reply. An input that the tool refuses stops the call.
Reply with_rewrite(Reply reply, const std::expected<Action, std::string>& rewritten);

// Whether the call comes from the main agent in the usual permission mode.
bool is_plain_session(const Envelope& envelope);

// A handler's own argument list if it has one, and else its command after the words that start the shell.
Strings argv_under(Strings shell, const Handler& handler);

}  // namespace guardfuzz
