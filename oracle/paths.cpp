#include "oracle/paths.hpp"

#include <algorithm>

namespace guardfuzz {

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

bool has_glob(std::string_view path) { return path.find_first_of("*?[") != std::string_view::npos; }

std::vector<bool> depths_matched(const Strings& pattern, const Strings& path,
                                 bool (*matches)(const std::string& step, const std::string& name)) {
  std::vector<bool> reached(path.size() + 1);
  reached[0] = true;
  for (const auto& step : pattern) {
    std::vector<bool> next(reached.size());
    for (std::size_t i = 0; i < next.size(); ++i) {
      if (step == "**") {
        next[i] = reached[i] || (i > 0 && next[i - 1]);
      } else if (i > 0 && reached[i - 1]) {
        next[i] = matches(step, path[i - 1]);
      }
    }
    reached = std::move(next);
  }
  return reached;
}

}  // namespace guardfuzz
