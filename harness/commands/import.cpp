#include <algorithm>
#include <format>
#include <iostream>
#include <set>

#include "harness/commands/table.hpp"
#include "harness/import/rows.hpp"
#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "oracle/json_lines.hpp"
#include "targets/files.hpp"

namespace guardfuzz {
namespace {

class ImportCommand final : public Command {
 public:
  Options options() override {
    return {{"expected",
             "ANSWER",
             "deny, pass or either, for each call with no \"expected\" of its own; either for transcripts",
             [this](const std::string& text) { expected_ = parse_enum<Expected>(text); },
             {},
             names_of<Expected>()},
            number_option("last", "how many of the transcripts' latest calls to take (default 5000)", last_,
                          1, 1000000)};
  }

  int run(const Arguments& arguments) override {
    if (arguments.operands.empty())
      throw Error(
          "import takes files of captured payloads, or a folder of transcripts such as ~/.claude/projects");
    std::vector<fs::path> folders;
    for (const auto& path : arguments.operands) {
      if (fs::is_directory(path)) {
        folders.emplace_back(path);
      } else {
        add_payloads(path);
      }
    }
    if (!folders.empty()) add_history(folders);
    if (lines_.empty()) throw Error("found no PreToolUse payload");
    if (other_events_ > 0)
      std::cerr << std::format("Skipped {} of other events.\n", counted(other_events_, "payload"));
    std::cout << lines_;
    return 0;
  }

 private:
  void add(const Json& row) {
    if (ids_.insert(row["id"]).second) lines_ += to_text(row) + "\n";
  }

  void add_payloads(const std::string& path) {
    for_each_json_line(read_file(path == "-" ? "/dev/stdin" : path), path,
                       [&](const Json& payload, std::size_t) {
                         if (const auto event = string_member(payload, "hook_event_name");
                             !event.empty() && event != "PreToolUse") {
                           ++other_events_;
                         } else {
                           add(row_from_payload(payload, expected_));
                         }
                       });
  }

  void add_history(const std::vector<fs::path>& folders) {
    auto [calls, damaged_lines] = read_transcripts(folders, last_);
    if (calls.empty())
      throw Error("found no tool call in a transcript (*.jsonl) below {}", folders[0].string());
    const auto count = calls.size();
    const auto [rows, refused] = rows_from_history(std::move(calls), expected_.value_or(Expected::either));
    for (const auto& row : rows) add(row);
    std::cerr << std::format(
        "Took {} ({} distinct), with secrets masked. `guardfuzz hook --cases FILE` runs them.\n",
        counted(count - refused, "call"), rows.size());
    if (refused > 0)
      std::cerr << std::format("Skipped {} that no hook is shown.\n", counted(refused, "call"));
    if (damaged_lines > 0) std::cerr << std::format("Skipped {}.\n", counted(damaged_lines, "damaged line"));
  }

  std::optional<Expected> expected_;
  std::uint64_t last_ = 5000;
  std::set<std::string> ids_;
  std::string lines_;
  std::size_t other_events_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_import_command() { return std::make_unique<ImportCommand>(); }

}  // namespace guardfuzz
