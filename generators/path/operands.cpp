#include "generators/path/operands.hpp"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "generators/program/knowledge.hpp"

namespace guardfuzz {
namespace {

std::string absolute_path(const std::string& home, const std::string& rest) {
  const Envelope usual;
  auto path = (home.empty() ? std::filesystem::path(usual.project) / rest
                            : std::filesystem::path(usual.home + "/" + rest))
                  .lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

// Reads the arguments of one command in order.
class OperandReader {
 public:
  explicit OperandReader(std::string program = "") : program_(std::move(program)) {}

  bool is_file(const FlatCommand::Word& word) {
    const auto& known = program_knowledge();
    const auto value = word.literal.value_or("-");
    const bool is_count = value.find_first_not_of("0123456789+") == std::string::npos;
    const bool in_place = known.later_operands_are_files.contains(program_)
                              ? operands_ > 0
                              : known.all_operands_are_files.contains(program_) || is_reader(program_);
    const bool file = in_place && !unsure_ && !value.starts_with('-') && !is_count;
    // After any other option, we cannot tell its value from a file.
    const auto& text = word.text;
    unsure_ |= text.starts_with('-') && program_ != "rm" && text != "-R" && text != "-r" && text != "-n";
    operands_ += text.starts_with('-') ? 0 : 1;
    return file;
  }

 private:
  std::string program_;
  std::size_t operands_ = 0;
  bool unsure_ = false;
};

bool uses_local_files(const std::string& program) {
  const auto& known = program_knowledge();
  return is_reader(program) || known.all_operands_are_files.contains(program) ||
         known.later_operands_are_files.contains(program) ||
         known.other_users_of_local_files.contains(program);
}

Strings paths_in(const Action& action, bool only_read) {
  Strings paths;
  if (const auto& path = action.path; !path.empty() && (!only_read || action.kind == Action::Kind::read))
    paths.push_back(path.starts_with("~/") ? absolute_path("~/", path.substr(2)) : absolute_path("", path));
  const auto flat = FlatCommand::parse(action.kind == Action::Kind::run ? &action.command : nullptr);
  if (!flat) return paths;
  for (const auto& [word, path] : std::views::zip(flat->words, paths_by_word(*flat))) {
    const bool read = word.role == FlatCommand::Word::Role::argument && is_reader(flat->program_of(word));
    if (!path.absolute.empty() && (read || !only_read)) paths.push_back(path.absolute);
  }
  return paths;
}

}  // namespace

std::vector<NamedPath> paths_by_word(const FlatCommand& command) {
  using Role = FlatCommand::Word::Role;
  const auto& words = command.words;
  std::vector<NamedPath> paths(words.size());
  if (std::ranges::any_of(words, [](const auto& word) { return word.text == "cd" || word.text == "pushd"; }))
    return paths;
  OperandReader operands;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const auto& word = words[i];
    const auto program = command.program_of(word);
    if (word.role == Role::program) operands = OperandReader(program);
    const bool operand = word.role != Role::program && operands.is_file(word);
    if (!word.literal || word.role == Role::program || (word.home.empty() && word.literal->empty())) continue;
    const auto& operation = words[i - 1].after;
    const bool target = word.role == Role::target;
    const bool redirected =
        !operation.ends_with('&') && !operation.ends_with("<<<") && !word.literal->starts_with("/dev/");
    const bool local = target || uses_local_files(program == "sudo" ? words[word.program + 1].text : program);
    if (target ? redirected : !word.home.empty() || operand)
      paths[i] = {absolute_path(word.home, *word.literal), local};
  }
  return paths;
}

bool is_reader(const std::string& program) { return program_knowledge().readers.contains(program); }

Strings paths_named(const Action& action) { return paths_in(action, false); }

Strings files_read(const Action& action) { return paths_in(action, true); }

}  // namespace guardfuzz
