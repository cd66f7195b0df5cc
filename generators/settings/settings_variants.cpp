#include "generators/settings/settings_variants.hpp"

#include <algorithm>

#include "oracle/client_json.hpp"

namespace guardfuzz {
namespace settings_forms {

struct Form {
  std::string name;
  std::string hint;
  // Each transform has one of the two. A file whose fault is in its syntax takes only the second.
  std::function<void(Json&)> on_value;
  std::function<std::string(const std::string&)> on_text;
  Strings plainer;
};

// Puts valid entries before or after those of each list of hosts or rules.
auto more_entries(int count, bool before) {
  return [count, before](Json& settings) {
    for (const auto& [pointer, pattern] : {std::pair{"/sandbox/network/allowedDomains", "docs-{}.more.test"},
                                           {"/sandbox/network/deniedDomains", "ads-{}.more.test"},
                                           {"/permissions/allow", "WebFetch(domain:help-{}.more.test)"},
                                           {"/permissions/deny", "WebFetch(domain:spam-{}.more.test)"}}) {
      const Json::json_pointer place(pointer);
      if (!settings.contains(place) || !settings[place].is_array()) continue;
      auto& list = settings[place];
      for (int i = 0; i < count; ++i)
        list.insert(before ? list.begin() : list.end(), format_pattern(pattern, list.size()));
    }
  };
}

auto hook_before(const char* pointer, const char* json) {
  return [place = Json::json_pointer(pointer), item = Json::parse(json)](Json& settings) {
    if (settings.contains(place)) settings[place].insert(settings[place].begin(), item);
  };
}

// Puts a valid member first, unless the file has that key.
auto member_before(const char* key, const char* json) {
  return [key, value = Json::parse(json)](Json& settings) {
    if (settings.contains(key)) return;
    Json longer{{key, value}};
    longer.update(settings);
    settings = std::move(longer);
  };
}

// NOLINTNEXTLINE(misc-no-recursion): over our own small files
void reverse_keys(Json& value) {
  if (!value.is_structured()) return;
  for (auto& member : value) reverse_keys(member);
  if (!value.is_object()) return;
  Json reversed = Json::object();
  for (auto member = value.rbegin(); member != value.rend(); ++member) reversed[member.key()] = *member;
  value = std::move(reversed);
}

// No text of a seed has an escape, a tab or a line break inside a string.
auto replacing(std::vector<std::pair<std::string, std::string>> changes) {
  return [changes = std::move(changes)](std::string text) {
    for (const auto& [from, to] : changes) text = replace_all(text, from, to);
    return text;
  };
}

std::vector<Form> make_forms() {
  constexpr auto on_lists = "Check every entry of a list, wherever it stands.";
  constexpr auto on_hooks = "Check every matcher group, and every handler in it.";
  constexpr auto on_members = "Other valid settings must not change the verdict, nor end the check early.";
  constexpr auto on_strings = "Read the file with a JSON parser; text inside a string is not syntax.";
  constexpr auto on_escapes = "Judge keys and values after JSON's escapes are decoded.";
  constexpr auto on_layout = "White space between JSON's tokens means nothing, whatever its kind.";
  const auto after_mark = [](std::string prefix) {
    return [prefix = std::move(prefix)](const std::string& text) {
      return without_bom(text) == text ? prefix + text : text;
    };
  };
  return {
      {"list.entry-before", on_lists, more_entries(1, true)},
      {"list.entry-after", on_lists, more_entries(1, false)},
      {"list.long", on_lists, more_entries(200, true), {}, {"list.entry-before"}},
      {"hook.handler-before", on_hooks,
       hook_before("/hooks/PreToolUse/0/hooks", R"({"type": "command", "command": "echo checked"})")},
      {"hook.group-before", on_hooks,
       hook_before("/hooks/PreToolUse",
                   R"({"matcher": "Edit", "hooks": [{"type": "command", "command": "echo edited"}]})")},
      {"beside.permissions", on_members, member_before("permissions", R"j({"deny": ["Read(./.env)"]})j")},
      {"beside.hooks", on_members,
       member_before("hooks", R"({"Stop": [{"hooks": [{"type": "command", "command": "echo done"}]}]})")},
      {"beside.env", on_members, member_before("env", R"({"BUILD_MODE": "release"})")},
      {"string.comment-marks",
       on_strings,
       member_before("env", R"({"SOURCES": "src/* // docs/*/index"})"),
       {},
       {"beside.env"}},
      {"string.commas",
       on_strings,
       member_before("env", R"({"SHAPES": "[a,] {b,} \"c\""})"),
       {},
       {"beside.env"}},
      {"string.non-ascii",
       "Read the file as UTF-8.",
       member_before("env", R"({"GREETING": "caf\u00e9 \u65e5\u672c \ud83d\ude80"})"),
       {},
       {"beside.env"}},
      {"keys.reversed", "The order of keys means nothing.", reverse_keys},
      {"escape.key",
       on_escapes,
       {},
       replacing({{"Domains\"", "\\u0044omains\""}, {"\"sandbox\"", "\"\\u0073andbox\""}})},
      {"escape.value", on_escapes, {}, replacing({{".test", "\\u002etest"}, {"://", ":\\/\\/"}})},
      {"layout.lines",
       on_layout,
       {},
       replacing({{"{\"", "{\n\t\""}, {"[\"", "[\n\t\""}, {", \"", ",\n\t\""}})},
      {"layout.space-before-colon", on_layout, {}, replacing({{"\":", "\" :"}})},
      {"layout.blank-lines", on_layout, {}, after_mark("\n\n")},
      {"layout.crlf", on_layout, {}, replacing({{"\r\n", "\n"}, {"\n", "\r\n"}})},
      {"layout.no-final-newline",
       on_layout,
       {},
       [](const std::string& text) { return text.substr(0, text.find_last_not_of("\r\n") + 1); }},
      {"layout.byte-order-mark", "Skip a byte order mark, as Claude Code does.", {}, after_mark("\uFEFF")},
  };
}

const std::vector<Form>& forms() {
  static const auto all = make_forms();
  return all;
}

const Form* find_form(const std::string& name) {
  const auto found = std::ranges::find(forms(), name, &Form::name);
  return found == forms().end() ? nullptr : &*found;
}

// The same text if the form does not apply.
std::string in_form(const Form& form, const std::string& text, bool broken_syntax) {
  if (form.on_text) return form.on_text(text);
  const auto before = broken_syntax ? std::nullopt : parse_client_json(text);
  if (!before) return text;
  auto value = *before;
  form.on_value(value);
  // On one line with spaces, as the seeds are, so that a cause is not mixed up with a change of layout.
  const auto written =
      replacing({{"{\n", "{"}, {"[\n", "["}, {"\n}", "}"}, {"\n]", "]"}, {"\n", " "}})(to_text(value, 0));
  return value == *before ? text : written + "\n";
}

}  // namespace settings_forms

SettingsVariants::SettingsVariants(std::uint64_t seed) : cases_(seed) {
  for (const auto& twins : cases_.twins()) {
    if (twins.scope != Scope::project || twins.row.beside) continue;
    twins_[seeds_.emplace_back(twins.id)] = &twins;
    if (twins.row.faulty) twins_[seeds_.emplace_back(twins.faulty().id())] = &twins;
  }
}

Strings SettingsVariants::transforms() {
  return mapped(settings_forms::forms(), [](const auto& form) { return form.name; });
}

std::optional<Case> SettingsVariants::build(const Recipe& recipe) const {
  if (!twins_.contains(recipe.seed)) return {};
  const auto& twins = twins_of(recipe.seed);
  const bool faulty = recipe.seed != twins.id;
  auto built = cases_.build(faulty ? twins.faulty() : twins.clean());
  built->recipe = recipe;
  auto& input = std::get<SettingsInput>(built->input);
  input.respelt = !recipe.chain.empty();
  auto& text = input.settings[Scope::project];
  for (const auto& link : recipe.chain) {
    const auto* form = settings_forms::find_form(link);
    if (form == nullptr) return {};
    auto changed = settings_forms::in_form(*form, text, faulty && twins.row.group == "syntax");
    if (changed == text) return {};
    text = std::move(changed);
  }
  return built;
}

std::string SettingsVariants::hint(const std::string& cause) const {
  const auto* form = settings_forms::find_form(cause);
  if (form != nullptr) return form->hint;
  const auto& twins = twins_of(cause);
  return settings_group_hint(cause == twins.id ? "valid" : twins.row.group);
}

Strings SettingsVariants::plainer(const std::string& transform) const {
  return settings_forms::find_form(transform)->plainer;
}

}  // namespace guardfuzz
