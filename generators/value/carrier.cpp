#include "generators/value/carrier.hpp"

#include "generators/shell/command_text.hpp"
#include "oracle/json_strings.hpp"

namespace guardfuzz {

bool replace_own(Draft& draft, const std::string& text) {
  if (!draft.dangerous() || draft.own.empty()) return false;
  const auto before = draft.call.tool_input;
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
    const bool in_url = draft.call.tool_name == "WebFetch";
    const auto written = in_url ? replace_all(replace_all(text, " ", "%20"), "#", "%23") : text;
    change_strings(draft.call.tool_input,
                   [&](const std::string& field) { return replace_all(field, draft.own, written); });
  }
  if (!text.contains(draft.own)) draft.own = text;
  return draft.call.tool_input != before;
}

}  // namespace guardfuzz
