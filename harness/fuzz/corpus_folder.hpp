#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/run_result.hpp"
#include "targets/files.hpp"
#include "targets/process/descriptor.hpp"

namespace guardfuzz {

// What one search leaves for the next; docs/fuzz.md has the format. One thread at a time.
class CorpusFolder {
 public:
  // `mode` is "hook", "hook-raw", "linter" or "proxy". Makes the folder if it is missing or empty. Throws
  // Error if it holds anything else, has another version, or is in use.
  CorpusFolder(fs::path folder, std::string mode);

  [[nodiscard]] fs::path inputs() const { return folder_ / mode_; }
  [[nodiscard]] fs::path findings_file() const;

  // The inputs of the saved findings.
  [[nodiscard]] Strings saved_inputs() const;
  [[nodiscard]] std::optional<std::string> saved_input(const std::string& id) const;

  // Adds the finding's case to the file, and returns its id there. An earlier case with another input stays.
  std::string save(const Finding& finding, Expected expected, const std::string& input);

 private:
  fs::path folder_;
  std::string mode_;
  Descriptor lock_;
  std::vector<Json> saved_;
};

}  // namespace guardfuzz
