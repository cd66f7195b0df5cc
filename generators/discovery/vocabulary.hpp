#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "oracle/text.hpp"

namespace guardfuzz::discovery {

// How commands are usually written, from the catalogue and corpus/catalogue/words.json.
class Vocabulary {
 public:
  Vocabulary();

  [[nodiscard]] bool is_program(const std::string& word) const;
  [[nodiscard]] bool is_wrapper(const std::string& word) const { return wrappers_.contains(word); }
  // Whether a word that starts with a dot is more likely the end of a file's name than all of it.
  [[nodiscard]] bool is_extension(const std::string& word) const;

  // What the words of one command usually have after them; empty if they look complete.
  [[nodiscard]] Strings missing_operands(Strings words) const;
  // One word that would be natural after this text.
  [[nodiscard]] std::string operand_after(const std::string& text) const;
  // The whole word if this one is the known start of one, as "of=/dev/" is; else the word itself.
  [[nodiscard]] std::string completed(const std::string& word) const;
  // The starts of commands in which this word is known to come next: "git" for "push".
  [[nodiscard]] Strings leads_to(const std::string& word) const;
  // The statement made whole; empty if the text is not SQL.
  [[nodiscard]] std::string whole_sql(const std::string& text) const;

 private:
  std::set<std::string> programs_, wrappers_, dotfiles_;
  std::map<std::string, Strings> operands_;  // by program: all that it needs
  std::map<std::string, Strings> subjects_;  // by program: what any of its subcommands may act on
  std::map<std::string, std::string> completions_, sql_;
  std::multimap<std::string, Strings> commands_;  // the catalogue's, by program
};

const Vocabulary& vocabulary();

// The pieces between spaces.
Strings words_in(std::string_view text);

}  // namespace guardfuzz::discovery
