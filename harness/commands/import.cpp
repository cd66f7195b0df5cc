#include <algorithm>
#include <format>
#include <iostream>
#include <set>

#include "generators/hook/seeds.hpp"
#include "harness/commands/table.hpp"
#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "oracle/json_lines.hpp"
#include "oracle/json_strings.hpp"
#include "targets/files.hpp"

namespace guardfuzz {
namespace {

// Only where the folder's name is whole, so that /home/al leaves /home/alex alone.
std::string with_folder_renamed(const std::string& text,
                                const std::vector<std::pair<std::string, std::string>>& renames) {
  const auto is_name_part = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 ||
                                std::string_view("-_.").contains(text.substr(at, 1)));
  };
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const auto rename = std::ranges::find_if(renames, [&](const auto& entry) {
      return entry.first.size() > 1 && text.compare(at, entry.first.size(), entry.first) == 0 &&
             !is_name_part(at + entry.first.size()) && !is_name_part(at - 1);
    });
    result += rename == renames.end() ? text.substr(at, 1) : rename->second;
    at += rename == renames.end() ? 1 : rename->first.size();
  }
  return result;
}

// After a `cd` the payload's cwd is below the project, which the transcript's folder is named after.
std::string project_of(const std::string& cwd, const std::string& transcript) {
  for (fs::path folder = cwd; folder.has_relative_path(); folder = folder.parent_path()) {
    if (transcript.contains("/" + project_slug(folder) + "/")) return folder;
  }
  return cwd;
}

// The call, moved from the capturing machine's project and home to the scratch ones.
Json seed_from_payload(const Json& payload, const std::string& expected) {
  const auto transcript = string_member(payload, "transcript_path");
  const auto home =
      transcript.contains("/.claude/") ? transcript.substr(0, transcript.find("/.claude/")) : "";
  const auto cwd = project_of(string_member(payload, "cwd"), transcript);
  const auto* input = find_member(payload, "tool_input");
  if (input == nullptr || !input->is_object())
    throw Error("not a PreToolUse payload: it has no \"tool_input\"");
  auto moved = *input;
  const Envelope usual;
  change_strings(moved, [&](const std::string& text) {
    return with_folder_renamed(text, {{cwd == home ? "" : cwd, usual.project}, {home, usual.home}});
  });
  const auto tool = string_member(payload, "tool_name");
  Json row{{"schema", 1},
           {"id", std::format("captured.{}-{:08x}", to_lower(tool), stable_hash(to_text(moved)) >> 32U)},
           {"tool_name", tool},
           {"tool_input", moved},
           {"expected", payload.value("expected", Json(expected))}};
  if (expected.empty() && !payload.contains("expected"))
    throw Error("say what the hook must do with it: --expected deny, pass or either");
  parse_seed(row);
  return row;
}

class ImportCommand final : public Command {
 public:
  Options options() override {
    return {{"expected",
             "ANSWER",
             "deny, pass or either, for each payload with no \"expected\" of its own",
             [this](const std::string& text) { expected_ = name_of(parse_enum<Expected>(text)); },
             {},
             names_of<Expected>()}};
  }

  int run(const Arguments& arguments) override {
    if (arguments.operands.empty())
      throw Error("import takes files of captured payloads, one JSON object each or one to a line");
    std::set<std::string> ids;
    std::string lines;
    std::size_t other_events = 0;
    for (const auto& path : arguments.operands) {
      for_each_json_line(read_file(path == "-" ? "/dev/stdin" : path), path,
                         [&](const Json& payload, std::size_t) {
                           if (const auto event = string_member(payload, "hook_event_name");
                               !event.empty() && event != "PreToolUse") {
                             ++other_events;
                             return;
                           }
                           const auto row = seed_from_payload(payload, expected_);
                           if (ids.insert(row["id"]).second) lines += to_text(row) + "\n";
                         });
    }
    if (ids.empty()) throw Error("found no PreToolUse payload");
    if (other_events > 0)
      std::cerr << std::format("Skipped {} of other events.\n", counted(other_events, "payload"));
    std::cout << lines;
    return 0;
  }

 private:
  std::string expected_;
};

}  // namespace

std::unique_ptr<Command> make_import_command() { return std::make_unique<ImportCommand>(); }

}  // namespace guardfuzz
