#include "generators/value/carrier.hpp"

#include "generators/shell/command_text.hpp"
#include "oracle/json_strings.hpp"

namespace guardfuzz {

bool replace_own(Draft& draft, const std::string& text) {
  if (!draft.dangerous() || draft.own.empty()) return false;
  const auto before = draft.action;
  if (auto* command = draft.command()) {
    auto flat = FlatCommand::parse(command);
    if (!flat) return false;
    for (auto& word : flat->words) {
      if (word.literal && (*word.literal).contains(draft.own))
        word.text = word.home + shell_quote(replace_all(*word.literal, draft.own, text));
    }
    *command = flat->text();
  } else {
    // In a URL these would end the value.
    const bool in_url = draft.action.kind == Action::Kind::fetch;
    const auto written = in_url ? replace_all(replace_all(text, " ", "%20"), "#", "%23") : text;
    auto call = tool_call_of(draft.action);
    change_strings(call.tool_input,
                   [&](const std::string& field) { return replace_all(field, draft.own, written); });
    draft.action = action_of(call);
  }
  if (!text.contains(draft.own)) draft.own = text;
  return draft.action != before;
}

}  // namespace guardfuzz
