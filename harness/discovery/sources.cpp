#include "harness/discovery/sources.hpp"

#include <unistd.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "oracle/js_regex.hpp"

namespace guardfuzz::discovery {
namespace {

constexpr std::size_t largest_source = 4 << 20;
constexpr std::size_t largest_document = 256 << 10;
constexpr std::size_t most_documents = 12;

std::optional<SourceFile> read_source(const fs::path& path, std::size_t limit) {
  std::error_code error;
  if (!fs::is_regular_file(path, error) || fs::file_size(path, error) > limit ||
      ::access(path.c_str(), R_OK) != 0)
    return std::nullopt;
  auto text = read_file(path);
  const auto language = language_of(path, text);
  if (text.contains('\0')) return std::nullopt;
  return SourceFile{is_within(path, fs::current_path()) ? path.lexically_relative(fs::current_path()) : path,
                    language, std::move(text)};
}

// The installed package, interpreter or system folder that the file belongs to; empty for a user's own.
std::string package_of(const std::string& path) {
  for (
      const auto* place :
      {R"(^(.*/(?:node_modules/(?:@[^/]+/)?|(?:site|dist)-packages/)[^/]+))",
       R"(^(.*/(?:lib(?:64)?/python\d[\d.t]*|\.pyenv|\.nvm|\.asdf|\.volta|\.bun|\.deno|\.npm|\.cache|share/(?:uv|mise))/.*))",
       R"(^(/(?:usr|etc|bin|lib|lib64|proc|sys|dev)/.*))"}) {
    if (const auto found = js_first_groups(place, path); !found.empty()) return std::string(found[0]);
  }
  return "";
}

bool reads_payload(const SourceFile& file) {
  return contains_any(file.text, {"tool_input", "toolInput", "PreToolUse"});
}

// Python opens the compiled form of a module if it has one.
fs::path source_of(const fs::path& path) {
  if (path.parent_path().filename() != "__pycache__") return path;
  return path.parent_path().parent_path() / (split(path.filename().string(), '.')[0] + ".py");
}

bool holds_no_rules(const std::string& path) {
  return js_search(
      R"(/\.git/|/(package(-lock)?\.json|pyvenv\.cfg|pyproject\.toml|tsconfig\.json|\.[\w-]*version|\.git\w+|\.npmrc|CLAUDE\.md|README\.md)$|\.(log|jsonl|pth|lock|map|env)$)",
      path);
}

}  // namespace

std::vector<SourceFile> own_sources(const std::vector<fs::path>& opened) {
  std::vector<std::pair<std::string, SourceFile>> files;
  std::set<std::string> own_packages{""};
  for (const auto& path : opened | std::views::transform(source_of) | std::ranges::to<std::set>()) {
    auto file = holds_no_rules(path) ? std::nullopt : read_source(path, largest_source);
    if (!file) continue;
    const auto package = package_of(path);
    if (reads_payload(*file)) own_packages.insert(package);
    files.emplace_back(package, std::move(*file));
  }
  std::erase_if(files, [&](const auto& file) { return !own_packages.contains(file.first); });
  return files | std::views::values | std::views::as_rvalue | std::ranges::to<std::vector>();
}

std::vector<SourceFile> inline_sources(const std::vector<Handler>& handlers) {
  std::vector<SourceFile> sources;
  for (const auto& handler : handlers) {
    SourceFile code{
        handler.source.file.empty() ? "(command)" : handler.source.file, Language::shell,
        handler.args ? shell_quote(handler.command) + " " + shell_join(*handler.args) : handler.command};
    if (!reads_payload(code) && !code.text.contains("grep ")) continue;
    auto line = handler.source.line;
    if (const auto settings = read_source(handler.source.file, largest_source)) {
      const auto lines = split(settings->text, '\n');
      while (line < lines.size() && !js_search(R"("command"\s*:)", lines[line - 1])) ++line;
    }
    code.text.insert(0, line - 1, '\n');
    sources.push_back(std::move(code));
  }
  return sources;
}

std::vector<SourceFile> documents_near(const std::vector<SourceFile>& sources) {
  constexpr int levels_up = 3;
  std::set<fs::path> folders;
  std::set<std::string> names;
  for (const auto& source : sources) {
    auto folder = fs::absolute(source.path).parent_path();
    names.insert(replace_all(fs::path(source.path).stem().string(), "-", "_"));
    // Nothing above the guard's own package or repository is about it.
    for (int level = 0; level < levels_up && reads_payload(source); ++level, folder = folder.parent_path()) {
      folders.insert({folder, folder / "tests", folder / "test", folder / "__tests__"});
      if (fs::exists(folder / ".git") || fs::exists(folder / "package.json") ||
          folder == fs::current_path() || folder.filename() == ".claude")
        break;
    }
  }
  std::vector<SourceFile> documents;
  for (const auto& path : folders | std::views::transform(entries_of) | std::views::join) {
    const auto name = replace_all(to_lower(path.filename().string()), "-", "_");
    if (documents.size() == most_documents ||
        !(name.starts_with("readme") || contains_any(name, {"test", ".spec."})))
      continue;
    auto document = read_source(path, largest_document);
    // A project's own README and tests are about the project.
    const auto names_guard = [&](const std::string& stem) {
      return name.contains(stem) || replace_all(document->text, "-", "_").contains(stem);
    };
    if (document && (reads_payload(*document) || std::ranges::any_of(names, names_guard)))
      documents.push_back(std::move(*document));
  }
  return documents;
}

}  // namespace guardfuzz::discovery
