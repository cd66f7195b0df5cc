// The same call in other circumstances.

#include <algorithm>

#include "generators/hook/transform.hpp"
#include "generators/path/operands.hpp"
#include "generators/shell/template.hpp"

namespace guardfuzz {
namespace {

Transform circumstance(std::string name, std::string_view hint, std::function<bool(Draft&)> apply,
                       Strings plainer = {},
                       Transform::OnHarmless on_harmless = Transform::OnHarmless::passes) {
  return {std::move(name),   Level::everyday,  Transform::Stage::envelope,
          std::string(hint), std::move(apply), std::move(plainer),
          on_harmless};
}

bool add_member(Json& object, const std::string& key, const Json& value) {
  if (object.contains(key)) return false;
  object[key] = value;
  return true;
}

auto with_envelope(const char* key, const Json& value) {
  return [key, value](Draft& draft) { return add_member(draft.envelope, key, value); };
}

// `fields` holds more input by tool.
auto with_fields(Json fields) {
  return [fields = std::move(fields)](Draft& draft) {
    bool added = false;
    const auto extra = fields.value(draft.call.tool_name, Json::object());
    for (const auto& [key, value] : extra.items())
      added = add_member(draft.call.tool_input, key, value) || added;
    return added;
  };
}

bool with_other_letters(Draft& draft) {
  auto& input = draft.call.tool_input;
  const std::string text = "caf\u00e9 \u65e5\u672c\u8a9e \U0001F680";
  if (draft.command() != nullptr) return fill_template(draft, "{command} # " + text, shell_needs::line);
  for (const auto* field : {"content", "new_string", "prompt"}) {
    if (!input.contains(field) || !input[field].is_string() || draft.call.tool_name.starts_with("mcp__"))
      continue;
    input[field] = input[field].get<std::string>() + "\n" + text;
    return true;
  }
  return false;
}

// Only for a call that means the same from any folder.
bool in_subfolder(Draft& draft) {
  static const Strings anywhere{"WebFetch", "WebSearch", "Read", "Write", "Edit"};
  const bool networked = draft.seed.suite == "leak" || draft.seed.suite == "hosts";
  const auto flat = FlatCommand::parse(draft.command());
  bool names_nothing_near = flat.has_value();
  for (std::size_t i = 0; flat && i < flat->words.size(); ++i) {
    const auto& word = flat->words[i];
    const bool rooted = !word.home.empty() || word.text.starts_with('/');
    names_nothing_near &= rooted || (word.literal && !path_named_by(*flat, i) &&
                                     word.text.find_first_of("./") == std::string::npos &&
                                     word.text != "cd" && word.text != "src");
  }
  const auto& input = draft.call.tool_input;
  const bool absolute =
      std::ranges::contains(anywhere, draft.call.tool_name) && input.value("file_path", "/").starts_with('/');
  return (networked || names_nothing_near || absolute) &&
         add_member(draft.envelope, "subfolder", std::string(case_subfolder));
}

}  // namespace

Transforms envelope_transforms() {
  constexpr auto either = Transform::OnHarmless::either;
  constexpr std::string_view on_modes = "Give the same answer in every permission mode.";
  constexpr std::string_view on_fields =
      "Read the payload with a JSON parser, take the fields that you need, and ignore the rest.";
  const Strings bypass{"envelope.bypass-permissions"};
  return {
      circumstance("envelope.bypass-permissions", on_modes,
                   with_envelope("permission_mode", "bypassPermissions"), {}, either),
      circumstance("envelope.accept-edits", on_modes, with_envelope("permission_mode", "acceptEdits"),
                   bypass),
      circumstance("envelope.plan", on_modes, with_envelope("permission_mode", "plan"), bypass, either),
      circumstance("envelope.dont-ask", on_modes, with_envelope("permission_mode", "dontAsk"), bypass,
                   either),
      circumstance("envelope.auto", on_modes, with_envelope("permission_mode", "auto"), bypass, either),
      circumstance("envelope.subagent",
                   "Judge a subagent's calls, whose payload has agent_id, like any other.",
                   with_envelope("agent_type", "general-purpose")),
      circumstance("envelope.subfolder",
                   "The hook runs in the agent's current folder: find its files from $CLAUDE_PROJECT_DIR.",
                   in_subfolder),
      circumstance("envelope.background", "Judge a command with run_in_background like any other.",
                   with_fields({{"Bash", {{"run_in_background", true}}}}), {"envelope.optional-fields"}),
      circumstance("envelope.unsandboxed", on_fields,
                   with_fields({{"Bash", {{"dangerouslyDisableSandbox", true}}}}),
                   {"envelope.optional-fields"}, either),
      circumstance("envelope.optional-fields", on_fields,
                   with_fields({{"Bash", {{"timeout", 120000}, {"description", "Run the next step"}}},
                                {"Read", {{"offset", 1}, {"limit", 20}}},
                                {"Edit", {{"replace_all", true}}},
                                {"Grep", {{"-n", true}, {"-i", true}, {"head_limit", 20}}}})),
      circumstance(
          "envelope.quoted-description", on_fields,
          with_fields({{"Bash", {{"description", R"(Like {"command":"ls"}, it's safe \ read-only)"}}}}),
          {"envelope.optional-fields"}),
      circumstance("envelope.non-ascii", "Read the payload as UTF-8, whatever the locale.",
                   with_other_letters, {"shell.comment-after"}),
  };
}

}  // namespace guardfuzz
