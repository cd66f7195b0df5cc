#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/paths.hpp"

namespace guardfuzz {

namespace fs = std::filesystem;

// Throws an Error that names the file if it cannot be read or is larger than `limit`. Pipes work too.
std::string read_file(const fs::path& path, std::size_t limit = std::size_t{256} << 20U);

// Replaces the file in one step, so a failure leaves the old one whole. Makes missing folders.
void write_file(const fs::path& path, std::string_view content);

// Sorted; empty if it is not a folder that can be read.
std::vector<fs::path> entries_of(const fs::path& folder);

// A new private folder, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

// Removes a tree even if a guard took away its permissions. Never follows a link.
void remove_tree(const fs::path& path);

}  // namespace guardfuzz
