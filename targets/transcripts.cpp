#include "targets/transcripts.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <ranges>
#include <unordered_set>

#include "oracle/error.hpp"
#include "oracle/json_lines.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {

class TranscriptReader {
 public:
  explicit TranscriptReader(std::size_t most) : most_(most) {}

  void read(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw Error("cannot read {}", path.string());
    for (std::string line; std::getline(file, line);) {
      throw_if_interrupted();
      // Most of a transcript is tools' output, which need not be parsed.
      if (!line.contains("\"tool_use\"")) continue;
      try {
        add_calls(parse_json_file(line, path), path);
      } catch (const Error&) {
        // A session that is running, or was killed, leaves its last line unfinished.
        ++damaged_lines_;
      }
    }
  }

  PastCalls take() {
    return {latest_ | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>(),
            damaged_lines_};
  }

 private:
  void add_calls(const Json& row, const fs::path& path) {
    const auto* message = member_is(row, "type", "assistant") ? find_member(row, "message") : nullptr;
    const auto* content = message == nullptr ? nullptr : find_member(*message, "content");
    if (content == nullptr) return;
    for (const auto& block : *content) {
      const auto* input = member_is(block, "type", "tool_use") ? find_member(block, "input") : nullptr;
      if (input == nullptr) continue;
      const auto time = string_member(row, "timestamp");
      if (const auto id = string_member(block, "id");
          !id.empty() && !seen_.insert(stable_hash(id + to_text(*input))).second)
        continue;
      latest_.emplace(time,
                      PastCall{{string_member(block, "name"), *input}, string_member(row, "cwd"), path});
      if (latest_.size() > most_) latest_.erase(latest_.begin());
    }
  }

  std::size_t most_;
  std::multimap<std::string, PastCall> latest_;  // by time, which sorts as text
  std::unordered_set<std::uint64_t> seen_;
  std::size_t damaged_lines_ = 0;
};

}  // namespace

PastCalls read_transcripts(const std::vector<fs::path>& folders, std::size_t most) {
  std::vector<fs::path> files;
  for (const auto& folder : folders) {
    for (const auto& entry : fs::recursive_directory_iterator(fs::absolute(folder))) {
      if (entry.path().extension() == ".jsonl" && entry.is_regular_file()) files.push_back(entry);
    }
  }
  std::ranges::sort(files);
  TranscriptReader reader(most);
  for (const auto& file : files) reader.read(file);
  return reader.take();
}

}  // namespace guardfuzz
