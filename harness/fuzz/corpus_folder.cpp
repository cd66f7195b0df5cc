#include "harness/fuzz/corpus_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <format>

#include "oracle/encoding.hpp"
#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "oracle/json_lines.hpp"

namespace guardfuzz {

CorpusFolder::CorpusFolder(fs::path folder, std::string mode)
    : folder_(std::move(folder)), mode_(std::move(mode)) {
  const auto marker = folder_ / "corpus.json";
  if (!fs::exists(marker)) {
    if (fs::exists(folder_) && !(fs::is_directory(folder_) && fs::is_empty(folder_)))
      throw Error("--corpus: {} is not a corpus folder; name a new or empty one", folder_.string());
    write_file(marker, "{\"schema\": 1}\n");
  }
  if (!member_is(parse_json_file(read_file(marker), marker), "schema", 1))
    throw Error("{}: this guardfuzz reads only \"schema\": 1; name another --corpus", marker.string());
  fs::create_directories(inputs());
  lock_ = Descriptor(::open(inputs().c_str(), O_RDONLY | O_CLOEXEC));
  if (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0)
    throw Error("another search is using {}; name another --corpus", folder_.string());
  if (!fs::exists(findings_file())) return;
  for_each_json_line(read_file(findings_file()), findings_file(),
                     [&](const Json& row, std::size_t) { saved_.push_back(row); });
}

fs::path CorpusFolder::findings_file() const {
  return folder_ / (mode_ == "hook" ? "findings.jsonl" : "findings-" + mode_ + ".jsonl");
}

Strings CorpusFolder::saved_inputs() const {
  Strings inputs;
  for (const auto& row : saved_) {
    if (find_member(row, "input") != nullptr) inputs.push_back(percent_decode(string_member(row, "input")));
  }
  return inputs;
}

std::optional<std::string> CorpusFolder::saved_input(const std::string& id) const {
  const auto row = std::ranges::find_if(saved_, [&](const Json& one) { return member_is(one, "id", id); });
  return row == saved_.end() ? std::nullopt : std::optional(percent_decode(string_member(*row, "input")));
}

std::string CorpusFolder::save(const Finding& finding, Expected expected, const std::string& input) {
  const auto stem =
      std::format("fuzz.{}.{:08x}", name_of(finding.kind), stable_hash(finding.id) & 0xFFFFFFFFU);
  auto id = stem;
  for (int number = 2; saved_input(id).value_or(input) != input; ++number)
    id = std::format("{}-{}", stem, number);
  Json row{{"schema", 1}, {"id", id}};
  if (std::holds_alternative<HookInput>(finding.example->input)) {
    row.update(input_json(finding.example->input));
    row["expected"] = name_of(expected);
  }
  row["why"] = std::format("Fuzzing found {}.", finding.id);
  row["input"] = percent_encode(input);
  std::erase_if(saved_, [&](const Json& one) { return member_is(one, "id", row["id"]); });
  saved_.push_back(std::move(row));
  std::string text;
  for (const auto& one : saved_) text += to_text(one) + "\n";
  write_file(findings_file(), text);
  return id;
}

}  // namespace guardfuzz
