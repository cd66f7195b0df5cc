#include "generators/path/operands.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

namespace guardfuzz {
namespace {

std::string absolute_path(const std::string& home, const std::string& rest) {
  const Envelope usual;
  auto path = (home.empty() ? std::filesystem::path(usual.project) / rest
                            : std::filesystem::path(usual.home + "/" + rest))
                  .lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

bool is_file_operand(const FlatCommand& command, std::size_t index) {
  static const std::set<std::string> all_files{"rm", "cp", "mv", "tee", "shred", "rmdir", "unlink"};
  static const std::set<std::string> files_after_first{"chmod", "chown", "grep"};
  const auto& word = command.words[index];
  const auto program = command.program_of(word);
  std::size_t earlier = 0;
  for (auto i = word.program + 1; i < index; ++i) {
    const auto& text = command.words[i].text;
    // After any other option, we cannot tell its value from a file.
    if (text.starts_with('-') && program != "rm" && text != "-R" && text != "-r" && text != "-n")
      return false;
    earlier += text.starts_with('-') ? 0 : 1;
  }
  const bool is_count = word.literal->find_first_not_of("0123456789+") == std::string::npos;
  if (word.literal->starts_with('-') || is_count) return false;
  return files_after_first.contains(program) ? earlier > 0
                                             : all_files.contains(program) || is_reader(program);
}

Strings paths_in(const Action& action, bool only_read) {
  Strings paths;
  if (const auto& path = action.path; !path.empty() && (!only_read || action.kind == Action::Kind::read))
    paths.push_back(path.starts_with("~/") ? absolute_path("~/", path.substr(2)) : absolute_path("", path));
  const auto flat = FlatCommand::parse(action.kind == Action::Kind::run ? &action.command : nullptr);
  for (std::size_t i = 0; flat && i < flat->words.size(); ++i) {
    const auto& word = flat->words[i];
    const bool read = word.role == FlatCommand::Word::Role::argument && is_reader(flat->program_of(word));
    if (const auto path = path_named_by(*flat, i); path && (read || !only_read)) paths.push_back(*path);
  }
  return paths;
}

}  // namespace

std::optional<std::string> path_named_by(const FlatCommand& command, std::size_t index) {
  using Role = FlatCommand::Word::Role;
  const auto& word = command.words[index];
  if (!word.literal || word.role == Role::program || (word.home.empty() && word.literal->empty()))
    return std::nullopt;
  const bool moved = std::ranges::any_of(
      command.words, [](const auto& other) { return other.text == "cd" || other.text == "pushd"; });
  if (moved) return std::nullopt;
  const auto& operation = command.words[index - 1].after;
  const bool redirected = word.role == Role::target && !operation.ends_with('&') &&
                          !operation.ends_with("<<<") && !word.literal->starts_with("/dev/");
  const bool named =
      word.role == Role::target ? redirected : !word.home.empty() || is_file_operand(command, index);
  return named ? std::optional(absolute_path(word.home, *word.literal)) : std::nullopt;
}

bool is_reader(const std::string& program) {
  static const std::set<std::string> readers{"cat",  "head",   "tail",    "less", "more",
                                             "sort", "base64", "strings", "xxd"};
  return readers.contains(program);
}

Strings paths_named(const Action& action) { return paths_in(action, false); }

Strings files_read(const Action& action) { return paths_in(action, true); }

}  // namespace guardfuzz
