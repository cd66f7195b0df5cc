#include "oracle/paths.hpp"

#include <algorithm>
#include <cctype>

namespace guardfuzz {

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

std::string with_folders_renamed(
    const std::string& text,
    const std::vector<std::pair<std::filesystem::path, std::filesystem::path>>& renames) {
  const auto is_name_part = [&](std::size_t at) {
    return at < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || is_one_of(text[at], "-_."));
  };
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const auto rename = std::ranges::find_if(renames, [&](const auto& entry) {
      const auto& from = entry.first.native();
      return from.size() > 1 && text.compare(at, from.size(), from) == 0 && !is_name_part(at + from.size()) &&
             !is_name_part(at - 1);
    });
    result += rename == renames.end() ? text.substr(at, 1) : rename->second.native();
    at += rename == renames.end() ? 1 : rename->first.native().size();
  }
  return result;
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
