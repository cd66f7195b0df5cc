#include "generators/program/invocation.hpp"

#include <algorithm>

#include "generators/shell/command_text.hpp"

namespace guardfuzz {
namespace {

const KnownOption* option_named(const KnownCommand& command, const std::string& name) {
  const auto found = std::ranges::find_if(command.options, [&](const auto& option) {
    return option.short_name == name || option.long_name == name;
  });
  return found == command.options.end() ? nullptr : &*found;
}

// A word is one option, or a cluster of letters.
Strings option_names_in(const KnownCommand& command, const std::string& word) {
  if (word.starts_with("--") || option_named(command, word) != nullptr)
    return {word.substr(0, word.find('='))};
  Strings names;
  for (const char letter : word.substr(1)) names.push_back({'-', letter});
  return names;
}

}  // namespace

std::optional<Invocation> Invocation::parse(const std::string* text) {
  if (text == nullptr) return std::nullopt;
  const auto& commands = program_knowledge().commands;
  const auto known =
      std::ranges::find_if(commands, [&](const auto& row) { return starts_with_words(*text, row.name); });
  const auto flat = known == commands.end() ? std::nullopt : FlatCommand::parse(text);
  if (!flat || !flat->is_bare()) return std::nullopt;
  const auto& words = flat->words;
  Invocation call{&*known};
  for (std::size_t i = split(known->name, ' ').size(); i < words.size(); ++i) {
    const auto& word = words[i].text;
    if (word == "-" || !words[i].literal.value_or(word).starts_with('-')) {
      call.operands.push_back(word);
      continue;
    }
    const auto equals = word.find('=');
    const auto names = option_names_in(*known, word);
    for (const auto& name : names) {
      const auto* option = option_named(*known, name);
      // A value after "=" belongs to an option that takes one; otherwise only the last letter can take one.
      if (option == nullptr || (equals != std::string::npos && !option->takes_value)) return std::nullopt;
      auto& value = call.uses.emplace_back(option, name).value;
      if (!option->takes_value) continue;
      if (&name != &names.back() || (equals == std::string::npos && ++i == words.size())) return std::nullopt;
      value = equals != std::string::npos ? word.substr(equals + 1) : words[i].text;
      // These would mean something else in a word of their own.
      if (equals != std::string::npos && (value.empty() || is_one_of(value[0], "#~"))) return std::nullopt;
    }
  }
  return call;
}

Strings Invocation::written_options() const {
  Strings words;
  for (const auto& use : uses) words.push_back(use.as(use.written));
  return words;
}

Strings Invocation::short_options() const {
  Strings words;
  for (const auto& use : uses) words.push_back(use.as(use.option->name()));
  return words;
}

std::string Invocation::line(const Strings& before, const Strings& after) const {
  Strings words{command->name};
  for (const auto* part : {&before, &operands, &after}) words.append_range(*part);
  return join(words, " ");
}

bool Invocation::drop(std::string_view long_name) {
  return std::erase_if(uses, [&](const Use& use) { return use.option->long_name == long_name; }) > 0;
}

bool names_one_branch(const Invocation& call) {
  if (call.command->name != "git push" || call.operands.size() != 2) return false;
  // A name with a dot or a digit may be a tag.
  const auto& branch = call.operands[1];
  return branch.find_first_not_of("abcdefghijklmnopqrstuvwxyz-_/") == std::string::npos &&
         !branch.starts_with("refs/");
}

}  // namespace guardfuzz
