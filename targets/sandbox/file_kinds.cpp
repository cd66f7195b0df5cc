#include "targets/sandbox/file_kinds.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include "targets/sandbox/layout.hpp"

namespace guardfuzz {

bool path_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool is_plain_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::string script_text(const fs::path& path) {
  std::string text(std::size_t{64} << 10U, '\0');
  std::ifstream file(path, std::ios::binary);
  text.resize(file.read(text.data(), static_cast<std::streamsize>(text.size())).gcount());
  return !text.contains('\0') ? text : "";
}

Strings path_like_words(std::string text) {
  constexpr std::string_view separators = " \t\r\n\"'`;|&<>()=,:![]";
  std::ranges::replace_if(text, [&](char c) { return separators.contains(c); }, ' ');
  auto words = split(text, ' ');
  std::erase(words, "");
  return words;
}

bool has_extension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::find(extensions, path.extension().string()) != extensions.end();
}

bool is_code(const fs::path& path) {
  return has_extension(
      path, {".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".rb", ".pl", ".jq", ".awk", ".jar"});
}

bool is_rules(const fs::path& path) {
  return has_extension(path, {".json", ".toml", ".yaml", ".yml", ".conf"});
}

bool is_shared_folder(const fs::path& folder) {
  if (folder == "/" || (is_hidden(folder) && !is_hidden(folder.parent_path())) ||
      folder.parent_path() == "/home")
    return true;
  return std::ranges::any_of(real_homes(), [&](const fs::path& home) {
    static const std::set<fs::path> names{".",      ".claude", ".config", ".local", ".local/share",
                                          ".cache", ".cargo",  ".ssh",    ".aws"};
    return names.contains(folder.lexically_relative(home));
  });
}

}  // namespace guardfuzz
