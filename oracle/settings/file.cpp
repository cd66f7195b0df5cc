#include "oracle/settings/file.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <format>

#include "oracle/client_json.hpp"
#include "oracle/error.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/settings/schema.hpp"
#include "oracle/settings/validation.hpp"

namespace guardfuzz {
namespace file_reading {

// The client knows two byte order marks: UTF-8's and little-endian UTF-16's.
std::string decoded(std::string_view bytes) {
  if (!bytes.starts_with("\xFF\xFE")) return std::string(without_bom(bytes));
  std::u16string units;
  for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(bytes[at]) |
                                   static_cast<unsigned char>(bytes[at + 1]) * 256);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

// The text itself is never quoted, since the line may hold a secret.
SettingsProblem syntax_problem(std::string_view text, std::size_t offset) {
  offset = std::min(offset, text.size());
  const auto rest = text.substr(offset);
  const auto before = text.substr(0, offset).find_last_not_of(" \t\r\n");
  const auto problem = [&](std::string_view what, std::string_view advice, std::size_t at) {
    return SettingsProblem{.rule = "invalid-json",
                           .message = std::format("This is not JSON: {}.", what),
                           .advice = std::string(advice),
                           .fatal = true,
                           .position = position_at(text, at)};
  };
  const bool closes = rest.starts_with('}') || rest.starts_with(']');
  if (closes && before != std::string_view::npos && text[before] == ',') {
    return problem("a comma stands before a closing bracket", "Remove the comma.", before);
  }
  if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#')) {
    return problem("it has a comment", "Remove the comment.", offset);
  }
  if (rest.starts_with('\'') || rest.starts_with("\u201C") || rest.starts_with("\u201D")) {
    return problem("a string has the wrong quotes", "Use straight double quotes.", offset);
  }
  if (text.starts_with("\xFE\xFF") || text.substr(0, 4).contains(std::string_view("\0", 1))) {
    return problem("its encoding is one that Claude Code does not read", "Save it as UTF-8.", 0);
  }
  if (rest.empty()) return problem("it ends too soon", "Close each open string, list and object.", offset);
  if (parse_client_json(text.substr(0, offset))) {
    return problem("text follows the last bracket", "Remove it, or move it into the object.", offset);
  }
  return problem("this character cannot stand here", "Look for a missing comma, colon, quote or escape.",
                 offset);
}

struct HookRule {
  const char* name;
  const char* advice;
};

// In the order of HookProblem::Kind.
constexpr auto hook_rules = std::to_array<HookRule>({
    {"hook-invalid",
     R"(An event holds [{"matcher": "Bash", "hooks": [{"type": "command", "command": "..."}]}].)"},
    {"hook-unknown-event", R"(Correct the name, as in "PreToolUse".)"},
    {"hook-unknown-key", "Correct the key, move it, or remove it."},
    {"hook-dead-matcher", R"(Name tools as in "Bash" or "Edit|Write", or leave the matcher out.)"},
    {"hook-dead-condition", R"j(Write one rule, as in "Bash(git *)", or leave "if" out.)j"},
});

void read_hook_handlers(SettingsFile& file, const ClientModel& client) {
  const auto* const hooks = find_member(file.written, "hooks");
  if (hooks == nullptr) return;
  auto configuration = read_hooks(*hooks);
  for (auto& problem : configuration.problems) {
    const bool exposes =
        problem.kind != HookProblem::Kind::unknown_key &&
        js_search("^/hooks/(?i:pre[-_]?tool[-_]?use|permission[-_]?request)(/|$)", problem.pointer);
    const auto& rule = hook_rules.at(static_cast<std::size_t>(problem.kind));
    file.problems.push_back({.rule = rule.name,
                             .pointer = std::move(problem.pointer),
                             .message = std::move(problem.message),
                             .advice = rule.advice,
                             .fatal = problem.discards_file && file.scope != Scope::managed,
                             .subject = {problem.subject},
                             .revision = problem.revision,
                             .exposes = exposes});
  }
  file.handlers = std::move(configuration.handlers);
  for (auto& handler : file.handlers) {
    handler.source = {file.path, file.positions.find(handler.pointer).line};
    handler.client = client.version;
    if (!handler.block_on_failure || client.version >= since::on_failure) continue;
    handler.block_on_failure = false;
    file.problems.push_back(too_new(handler.pointer + "/onFailure", since::on_failure, client));
  }
}

void read_text(SettingsFile& file, std::string_view text, const ClientModel& client) {
  if (js_trim(text).empty()) return;
  JsonError error;
  auto root = parse_client_json(text, &error);
  file.positions = SourceMap(root ? text : text.substr(0, error.offset));
  if (!root) {
    file.problems.push_back(syntax_problem(text, error.offset));
    return;
  }
  if (root->is_object()) {
    file.content = file.written = std::move(*root);
    validate_settings(file, client);
    read_hook_handlers(file, client);
  } else {
    file.problems.push_back(
        {.rule = "wrong-type",
         .message = std::format("The file holds {}, not an object.", describe_type(*root)),
         .advice = "Write the settings between { and }.",
         .fatal = true});
  }
  for (auto& problem : file.problems) problem.position = file.positions.find(problem.pointer);
}

std::string_view consequence(const SettingsFile& file) {
  if (file.fate == SettingsFile::Fate::stops_startup) return " Claude Code does not start.";
  return " Claude Code discards the whole file, with its sandbox settings, deny rules and hooks.";
}

}  // namespace file_reading

std::string_view name_of(Scope scope) {
  constexpr std::array<std::string_view, 5> names{"user", "project", "local", "flag", "managed"};
  return names.at(static_cast<std::size_t>(scope));
}

std::string SettingsFile::where(std::string_view pointer) const {
  return std::format("{}:{}", path, positions.find(pointer).line);
}

std::string SettingsFile::why_not_loaded() const {
  const auto first = std::ranges::find_if(problems, &SettingsProblem::fatal);
  return first == problems.end() ? "" : std::format("{}:{}: {}", path, first->position.line, first->message);
}

SettingsFile read_settings_file(const SettingsSource& source, const ClientModel& client) {
  SettingsFile file{.scope = source.scope, .path = source.path, .bytes = source.bytes};
  if (source.bytes.size() > SettingsFile::size_limit) {
    throw Error("{} is larger than {} MiB", source.path, SettingsFile::size_limit >> 20U);
  }
  try {
    file_reading::read_text(file, file_reading::decoded(source.bytes), client);
  } catch (const Error& error) {
    throw Error("{}: {}", source.path, error.what());
  }
  if (source.bytes.size() > SettingsFile::client_size_limit) {
    file.problems.push_back({.rule = "file-too-large",
                             .message = "The file is larger than 2 MiB, the most that Claude Code reads.",
                             .advice = "Shorten it, for example with wildcards.",
                             .fatal = true});
  }
  for (auto& problem : file.problems) {
    if (!problem.fatal) continue;
    file.fate = file.scope >= Scope::flag ? SettingsFile::Fate::stops_startup : SettingsFile::Fate::discarded;
    if (!problem.message.ends_with('.')) problem.message += '.';
    problem.message += file_reading::consequence(file);
  }
  return file;
}

}  // namespace guardfuzz
