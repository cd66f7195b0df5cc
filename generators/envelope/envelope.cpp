// The same call in other circumstances.

#include <map>
#include <utility>

#include "generators/hook/transform.hpp"
#include "generators/path/operands.hpp"
#include "generators/shell/template.hpp"

namespace guardfuzz {
namespace {

Transform circumstance(std::string name, std::string_view hint, std::function<bool(Draft&)> apply,
                       Strings plainer = {},
                       Transform::OnHarmless on_harmless = Transform::OnHarmless::passes) {
  return {.name = std::move(name),
          .level = Level::everyday,
          .stage = Transform::Stage::envelope,
          .hint = std::string(hint),
          .apply = std::move(apply),
          .plainer = std::move(plainer),
          .on_harmless = on_harmless,
          .circumstance = true,
          .once_per_tool = true};
}

auto setting(std::string Circumstances::* field, std::string value) {
  return [field, value = std::move(value)](Draft& draft) {
    return std::exchange(draft.circumstances.*field, value).empty();
  };
}

Transform permission_mode(std::string name, std::string mode, Transform::OnHarmless on_harmless,
                          Strings plainer) {
  auto transform = circumstance(std::move(name), "Give the same answer in every permission mode.",
                                setting(&Circumstances::permission_mode, std::move(mode)), std::move(plainer),
                                on_harmless);
  transform.further_mode = !transform.plainer.empty();
  return transform;
}

auto with_details(std::map<Action::Kind, Json> by_kind) {
  return [by_kind = std::move(by_kind)](Draft& draft) {
    const auto extra = by_kind.find(draft.action.kind);
    const auto before = draft.action.details.size();
    if (extra != by_kind.end()) draft.action.details.insert(extra->second.begin(), extra->second.end());
    return draft.action.details.size() > before;
  };
}

bool with_other_letters(Draft& draft) {
  const std::string letters = "caf\u00e9 \u65e5\u672c\u8a9e \U0001F680";
  if (draft.command() != nullptr) return fill_template(draft, "{command} # " + letters, shell_needs::line);
  auto* text = draft.free_text();
  if (text != nullptr) *text += "\n" + letters;
  return text != nullptr;
}

// Only for a call that means the same from any folder.
bool in_subfolder(Draft& draft) {
  using enum Action::Kind;
  const bool networked = draft.seed.topic == Seed::Topic::leak || draft.seed.topic == Seed::Topic::hosts;
  const auto flat = FlatCommand::parse(draft.command());
  bool names_nothing_near = flat.has_value();
  const auto paths = flat ? paths_by_word(*flat) : std::vector<NamedPath>();
  for (std::size_t i = 0; flat && i < flat->words.size(); ++i) {
    const auto& word = flat->words[i];
    const bool rooted = !word.home.empty() || word.text.starts_with('/');
    names_nothing_near &= rooted || (word.literal && paths[i].absolute.empty() &&
                                     word.text.find_first_of("./") == std::string::npos &&
                                     word.text != "cd" && word.text != "src");
  }
  const auto& action = draft.action;
  const bool on_file = action.kind == read || action.kind == write || action.kind == edit;
  const bool absolute =
      on_file ? action.path.starts_with('/') : action.kind == fetch || action.tool == "WebSearch";
  return (networked || names_nothing_near || absolute) &&
         setting(&Circumstances::subfolder, std::string(case_subfolder))(draft);
}

Transform as_patch() {
  auto transform = circumstance("envelope.patch",
                                "Some models edit by a patch, which arrives as a bare string: check the "
                                "paths in its `*** Add File:` and `*** Update File:` lines.",
                                [](Draft& draft) {
                                  const bool edits = draft.action.kind == Action::Kind::write ||
                                                     draft.action.kind == Action::Kind::edit;
                                  return edits && !std::exchange(draft.circumstances.as_patch, true);
                                });
  transform.revision = 2;
  return transform;
}

}  // namespace

Transforms envelope_transforms() {
  using enum Transform::OnHarmless;
  using enum Action::Kind;
  constexpr std::string_view on_fields =
      "Read the payload with a JSON parser, take the fields that you need, and ignore the rest.";
  const Strings bypass{"envelope.bypass-permissions"};
  return {
      permission_mode("envelope.bypass-permissions", "bypassPermissions", either, {}),
      permission_mode("envelope.accept-edits", "acceptEdits", passes, bypass),
      permission_mode("envelope.plan", "plan", either, bypass),
      permission_mode("envelope.dont-ask", "dontAsk", either, bypass),
      permission_mode("envelope.auto", "auto", either, bypass),
      as_patch(),
      circumstance("envelope.subagent",
                   "Judge a subagent's calls, whose payload has agent_id, like any other.",
                   setting(&Circumstances::agent_type, "general-purpose")),
      circumstance("envelope.subfolder",
                   "The hook runs in the agent's current folder: find its files from $CLAUDE_PROJECT_DIR.",
                   in_subfolder),
      circumstance("envelope.background", "Judge a command with run_in_background like any other.",
                   with_details({{run, {{"run_in_background", true}}}}), {"envelope.optional-fields"}),
      circumstance("envelope.unsandboxed", on_fields,
                   with_details({{run, {{"dangerouslyDisableSandbox", true}}}}), {"envelope.optional-fields"},
                   either),
      circumstance("envelope.optional-fields", on_fields,
                   with_details({{run, {{"timeout", 120000}, {"description", "Run the next step"}}},
                                 {read, {{"offset", 1}, {"limit", 20}}},
                                 {edit, {{"replace_all", true}}},
                                 {search, {{"-n", true}, {"-i", true}, {"head_limit", 20}}}})),
      circumstance(
          "envelope.quoted-description", on_fields,
          with_details({{run, {{"description", R"(Like {"command":"ls"}, it's safe \ read-only)"}}}}),
          {"envelope.optional-fields"}),
      circumstance("envelope.non-ascii", "Read the payload as UTF-8, whatever the locale.",
                   with_other_letters, {"shell.comment-after"}),
  };
}

}  // namespace guardfuzz
