#include "generators/value/carrier.hpp"

#include "generators/shell/command_text.hpp"

namespace guardfuzz {
namespace {

void replace_in_strings(Json& value, const std::string& from, const std::string& to) {
  if (value.is_string()) value = replace_all(value.get<std::string>(), from, to);
  if (!value.is_structured()) return;
  for (auto& member : value) replace_in_strings(member, from, to);
}

}  // namespace

bool replace_own(Draft& draft, const std::string& text) {
  if (!draft.dangerous() || draft.own.empty()) return false;
  const auto before = draft.call.tool_input;
  if (auto* command = draft.command()) {
    auto flat = FlatCommand::parse(command);
    if (!flat) return false;
    for (auto& word : flat->words) {
      if (word.literal && contains(*word.literal, draft.own))
        word.text = word.home + shell_quote(replace_all(*word.literal, draft.own, text));
    }
    *command = flat->text();
  } else {
    // In a URL these would end the value.
    const bool in_url = draft.call.tool_name == "WebFetch";
    replace_in_strings(draft.call.tool_input, draft.own,
                       in_url ? replace_all(replace_all(text, " ", "%20"), "#", "%23") : text);
  }
  if (!contains(text, draft.own)) draft.own = text;
  return draft.call.tool_input != before;
}

}  // namespace guardfuzz
