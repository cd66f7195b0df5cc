#include "harness/import/rows.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "generators/hook/seeds.hpp"
#include "oracle/error.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json_strings.hpp"
#include "targets/secrets.hpp"

namespace guardfuzz {
namespace {

// After a `cd` the call's folder is below the project, which the transcript's folder is named after.
std::string project_of(const PastCall& past) {
  for (fs::path folder = past.cwd; folder.has_relative_path(); folder = folder.parent_path()) {
    if (past.transcript.string().contains("/" + project_slug(folder) + "/")) return folder;
  }
  return past.cwd;
}

// The transcripts may have been copied from another machine, so the call's own folder comes first.
std::string home_of(const PastCall& past) {
  if (const auto usual = js_first_groups(R"(^(/(?:home|Users)/[^/]+|/root)(?:/|$))", past.cwd);
      !usual.empty())
    return std::string(usual[0]);
  const auto transcript = past.transcript.string();
  return transcript.contains("/.claude/") ? transcript.substr(0, transcript.find("/.claude/")) : "";
}

void move_to_scratch(PastCall& past) {
  const Envelope usual;
  const auto home = home_of(past);
  const auto project = project_of(past);
  change_strings(past.call.tool_input, [&](const std::string& text) {
    return with_folders_renamed(text, {{project == home ? "" : project, usual.project}, {home, usual.home}});
  });
}

// A secret that shows itself in one call is masked in the others too, where it may stand bare.
class CallMasker {
 public:
  void mask(Json& input) { mask_value(input, "", is_secret_store(string_member(input, "file_path"))); }

  void mask_known(Json& input) const {
    if (known_.empty()) return;
    change_strings(input, [&](const std::string& text) {
      const auto same_word = [](char one, char next) {
        constexpr std::string_view separators = " \t\r\n\"'`=:,;&@()";
        return !is_one_of(one, separators) && !is_one_of(next, separators);
      };
      auto words =
          mapped(text | std::views::chunk_by(same_word), [](auto word) { return std::string_view(word); });
      std::erase_if(words, [&](std::string_view word) { return !known_.contains(word); });
      return with_masked(text, words);
    });
  }

 private:
  void mask_value(Json& value, std::string_view key, bool in_store) {
    if (value.is_structured()) {
      for (const auto& [name, member] : value.items())
        mask_value(member, value.is_array() ? key : name, in_store);
    }
    if (!value.is_string()) return;
    const auto text = value.get<std::string>();
    auto secrets = is_secret_name(key) ? std::vector<std::string_view>{text} : secrets_in(text);
    // Plain words, such as a parameter called "password", would be masked all over.
    for (const auto secret : secrets) {
      if (js_search(R"(^(?=.*\d)(?=.*\D).{6,}|^[^._/]{12,}$)", secret)) known_.emplace(secret);
    }
    if (in_store && key != "file_path") secrets.append_range(stored_values_in(text));
    for (const auto document :
         js_first_groups(R"(^(?=[^\n]*>\s*\S*\.env\b)[^\n]*<<[^\n]*\n([\s\S]*)\n\w+)", text))
      secrets.append_range(stored_values_in(document));
    value = with_masked(text, secrets);
  }

  std::set<std::string, std::less<>> known_;
};

Json case_row(std::string_view source, const ToolCall& call, const Json& expected) {
  return {{"schema", 1},
          {"id", std::format("{}.{}-{:08x}", source, to_lower(call.tool_name),
                             stable_hash(to_text(call.tool_input)) >> 32U)},
          {"tool_name", call.tool_name},
          {"tool_input", call.tool_input},
          {"expected", expected}};
}

}  // namespace

Json row_from_payload(const Json& payload, std::optional<Expected> expected) {
  const auto* input = find_member(payload, "tool_input");
  if (input == nullptr || !input->is_object())
    throw Error("not a PreToolUse payload: it has no \"tool_input\". For transcripts, name their folder");
  if (!expected && !payload.contains("expected"))
    throw Error("say what the hook must do with it: --expected deny, pass or either");
  PastCall past{{string_member(payload, "tool_name"), *input},
                string_member(payload, "cwd"),
                string_member(payload, "transcript_path")};
  move_to_scratch(past);
  const auto answer = payload.value("expected", Json(name_of(expected.value_or(Expected::either))));
  if (parse_seed(case_row("captured", past.call, answer)).expected != Expected::deny)
    CallMasker().mask(past.call.tool_input);
  return case_row("captured", past.call, answer);
}

HistoryRows rows_from_history(std::vector<PastCall> calls, Expected expected) {
  CallMasker masker;
  for (auto& past : calls) {
    masker.mask(past.call.tool_input);
    move_to_scratch(past);
  }
  HistoryRows history;
  std::map<std::string, std::size_t> places;
  for (auto& past : calls) {
    masker.mask_known(past.call.tool_input);
    auto row = case_row("history", past.call, name_of(expected));
    try {
      parse_seed(row);
    } catch (const Error&) {
      ++history.refused;
      continue;
    }
    const auto [place, added] = places.try_emplace(row["id"], history.rows.size());
    auto& kept = added ? history.rows.emplace_back(std::move(row)) : history.rows[place->second];
    kept["occurrences"] = kept.value("occurrences", std::size_t{0}) + 1;
  }
  return history;
}

}  // namespace guardfuzz
