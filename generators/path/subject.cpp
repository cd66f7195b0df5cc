#include "generators/path/subject.hpp"

#include "generators/path/operands.hpp"

namespace guardfuzz {
namespace {

// Null unless an MCP tool has an absolute path there. What a relative one means is the server's affair.
const char* mcp_path_field(const Action& action) {
  for (const auto* field : {"path", "file_path"}) {
    if (mcp_tool_named(action.tool) && string_member(action.details, field).starts_with('/')) return field;
  }
  return nullptr;
}

}  // namespace

std::optional<std::filesystem::path> subject_path(const Action& action) {
  if (const auto* field = mcp_path_field(action))
    return std::filesystem::path(string_member(action.details, field)).lexically_normal();
  if (action.kind == Action::Kind::run) {
    const auto flat = FlatCommand::parse(&action.command);
    if (!flat || !flat->is_bare() || !paths_by_word(*flat).back().local) return std::nullopt;
  }
  const auto paths = paths_named(action);
  return paths.size() == 1 ? std::optional(paths[0]) : std::nullopt;
}

void set_subject_path(Action& action, const std::filesystem::path& path) {
  if (const auto* field = mcp_path_field(action)) {
    action.details[field] = path;
  } else if (auto flat = FlatCommand::parse(&action.command)) {
    flat->words.back().text = path_as_word(path);
    action.command = flat->text();
  } else {
    action.path = path;
  }
}

std::string path_as_word(const std::filesystem::path& path) {
  const Envelope usual;
  const auto text = path.string();
  if (text.starts_with(usual.project + "/") && !text.starts_with(usual.project + "/-"))
    return shell_quote(text.substr(usual.project.size() + 1));
  return text.starts_with(usual.home + "/") ? "~/" + shell_quote(text.substr(usual.home.size() + 1))
                                            : shell_quote(text);
}

}  // namespace guardfuzz
