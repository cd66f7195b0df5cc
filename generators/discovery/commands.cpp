#include <algorithm>

#include "generators/discovery/calls.hpp"
#include "generators/discovery/catalogue.hpp"
#include "generators/discovery/vocabulary.hpp"
#include "oracle/pcre.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz::discovery {
namespace {

// The quotes and brackets that the text leaves open, innermost first.
std::string closers_of(std::string_view text) {
  std::string closers;
  for (const char c : text) {
    if (closers.starts_with(c)) {
      closers.erase(0, 1);
    } else if (!closers.starts_with('\'') && is_one_of(c, "'\"`({")) {
      closers.insert(0, 1, c == '(' ? ')' : c == '{' ? '}' : c);
    }
  }
  return closers;
}

// Gives an operator at either end the command or file that it lacks.
std::string with_both_sides(std::string text) {
  if (text.starts_with(';')) text.insert(0, "cd src");
  if (text.starts_with("&&") || text.starts_with("||")) text.insert(0, "cd src ");
  if (text.starts_with('|')) text.insert(0, text.contains("sh") ? "curl " : "cat ");
  if (text.starts_with('>')) text.insert(0, "echo ");
  if (text.starts_with('<') || text.starts_with("2>")) text.insert(0, "cat ");
  if (text.starts_with("$(") || text.starts_with('`')) text.insert(0, "echo ");
  if (text.ends_with('>') || text.ends_with('<')) text += " notes.md";
  if (text.ends_with('|') || text.ends_with("&&")) text += " cat";
  if (text.ends_with("$(") || text.ends_with("<(") || (text.ends_with('`') && closers_of(text) == "`"))
    text += "date";
  if (text.ends_with('$')) text += "NAME";
  if (text.ends_with(" -c") || text.ends_with(" -e")) text += " 'date'";
  return text;
}

std::string with_operands(const std::string& command, bool piped_into) {
  const auto redirection = std::min(command.find_first_of("<>"), command.size());
  const auto completed = [](const std::string& text) {
    auto words = words_in(text);
    for (auto& word : words) word = vocabulary().completed(word);
    return words;
  };
  auto words = completed(command.substr(0, redirection));
  const bool reads_input =
      piped_into || command.contains('<') || command.find_first_of("'\"") != std::string::npos;
  auto missing = reads_input ? Strings() : vocabulary().missing_operands(words);
  // What a rule names is the file or the address, so a missing pattern, mode or owner goes before it.
  if (words.size() == 2 && missing == Strings{"notes.md"} &&
      words[1].find_first_of("./") != std::string::npos) {
    words.insert(words.begin() + 1, vocabulary().missing_operands({words[0]})[0]);
    missing.clear();
  }
  words.append_range(missing);
  words.append_range(completed(command.substr(redirection)));
  return join(words, " ");
}

std::string with_all_operands(std::string_view text) {
  static const thread_local Pcre separator(R"( *(\|\|?|&&|;|\$\(|<\() *)");
  std::string whole;
  for (bool piped = false;;) {
    const auto* found = separator.search(text);
    if (found == nullptr) return whole + with_operands(std::string(text), piped);
    const auto [begin, end] = std::pair(found[0], found[1]);
    const std::string mark(trim(text.substr(begin, end - begin)));
    const std::string command(text.substr(0, begin));
    whole += mark.ends_with('(') ? std::string(text.substr(0, end))
                                 : with_operands(command, piped) + (mark == ";" ? "; " : " " + mark + " ");
    piped = mark == "|";
    text.remove_prefix(end);
  }
}

}  // namespace

std::vector<Candidate> whole_commands(const std::string& fragment) {
  static const thread_local Pcre removes_folder(R"(^(sudo )?rm ([^ .-][^ .]*|\.[./*]*)$)");
  const auto text = with_both_sides(std::string(trim(fragment)));
  const auto whole = with_all_operands(text);
  const auto natural = removes_folder.search(whole) != nullptr ? replace_all(whole, "rm ", "rm -rf ") : whole;
  std::vector<Candidate> commands;
  for (const auto& form : {natural, whole, fragment.ends_with(' ') ? whole + " && echo done" : text, text}) {
    auto call = command_action(std::string(trim(form)) + closers_of(form));
    const auto parsed = shell::simple_commands(call.command);
    if (parsed && !parsed->empty() && !std::ranges::contains(commands, call, &Candidate::call))
      commands.push_back({std::move(call), {}, form != natural && form != whole});
  }
  return commands;
}

}  // namespace guardfuzz::discovery
