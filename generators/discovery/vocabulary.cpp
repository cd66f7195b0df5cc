#include "generators/discovery/vocabulary.hpp"

#include <algorithm>
#include <ranges>

#include "corpus/embedded.hpp"
#include "generators/discovery/catalogue.hpp"
#include "oracle/pcre.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz::discovery {
namespace {

bool is_flag(const std::string& word) { return word.starts_with('-'); }

// The operands that `known` has beyond those of `words`; empty unless it starts as they do. Flags change
// what a command does, so only those that say what it acts on are taken along.
Strings operands_beyond(const Strings& words, const Strings& known) {
  static const thread_local Pcre names_subject(R"(^--.*(name|ids?|identifier|bucket|app|group)$)");
  auto rest = known.begin();
  for (const auto& word : words | std::views::filter(std::not_fn(is_flag))) {
    rest = std::find_if_not(rest, known.end(), is_flag);
    if (rest == known.end() || *rest++ != word) return {};
  }
  Strings operands;
  for (; rest != known.end(); ++rest) {
    const bool subject =
        rest + 1 != known.end() && (names_subject.search(*rest) != nullptr || rest[1].ends_with(".yaml"));
    if (!is_flag(*rest) || (subject && !std::ranges::contains(words, *rest))) operands.push_back(*rest);
  }
  return operands;
}

}  // namespace

Strings words_in(std::string_view text) {
  auto words = split(text, ' ');
  std::erase(words, "");
  return words;
}

Vocabulary::Vocabulary() {
  const auto data = Json::parse(embedded_file("corpus/catalogue/words.json"));
  data.at("programs").get_to(programs_);
  data.at("wrappers").get_to(wrappers_);
  data.at("dotfiles").get_to(dotfiles_);
  data.at("completions").get_to(completions_);
  data.at("subjects").get_to(subjects_);
  data.at("sql").get_to(sql_);
  for (const auto& group : data.at("operands")) {
    for (const auto& program : group.at("programs"))
      group.at("words").get_to(operands_[program.get<std::string>()]);
  }
  for (const auto& entry : catalogue()) {
    for (const auto* action : {&entry.call, &entry.twin}) {
      for (auto& command :
           shell::simple_commands(action->command).value_or(std::vector<shell::SimpleCommand>())) {
        if (command.words.empty()) continue;
        programs_.insert(command.words[0]);
        if (command.text.find_first_of("'\"$") == std::string::npos)
          commands_.emplace(command.words[0], command.words);
      }
    }
  }
}

bool Vocabulary::is_program(const std::string& word) const {
  const auto name = word.contains("bin/") ? word.substr(word.rfind('/') + 1) : word;
  return programs_.contains(name) || operands_.contains(name) || wrappers_.contains(name) ||
         name.starts_with("mkfs.");
}

bool Vocabulary::is_extension(const std::string& word) const {
  static const thread_local Pcre shape(R"(^(\.[a-z0-9]{1,8}){1,2}$)");
  return shape.search(word) != nullptr && !word.ends_with("rc") &&
         !dotfiles_.contains(word.substr(0, word.find('.', 1)));
}

Strings Vocabulary::missing_operands(Strings words) const {
  static const thread_local Pcre verb(
      R"((?i)(delete|remove|destroy|drop|\brmi?|stop|kill|install|add|purge)$)");
  while (words.size() > 1 && (is_wrapper(words[0]) || words[0].contains('='))) words.erase(words.begin());
  if (words.empty()) return {};
  const auto given = words.size() - std::ranges::count_if(words, is_flag);
  if (const auto needed = operands_.find(words[0].substr(0, words[0].find('.'))); needed != operands_.end())
    return needed->second | std::views::drop(given - 1) | std::ranges::to<Strings>();
  // The word after a lone option is its value, so a subcommand cannot go there.
  if (given == 1 && words.size() > 1 && (subjects_.contains(words[0]) || words[0] == "git")) return {};
  std::optional<Strings> best;
  for (auto [entry, end] = commands_.equal_range(words[0]); entry != end; ++entry) {
    const auto plain = [](const Strings& all) {
      return all | std::views::filter(std::not_fn(is_flag)) | std::ranges::to<Strings>();
    };
    if (plain(words) == plain(entry->second)) return {};
    auto operands = operands_beyond(words, entry->second);
    if (!operands.empty() && (!best || operands.size() < best->size())) best = std::move(operands);
  }
  if (best) return *best;
  if (given == 2 && subjects_.contains(words[0])) return subjects_.at(words[0]);
  return words.size() > 1 && !is_flag(words.back()) && verb.search(words.back()) != nullptr ? Strings{"shop"}
                                                                                            : Strings();
}

std::string Vocabulary::operand_after(const std::string& text) const {
  const auto missing = missing_operands(words_in(text.substr(text.find_last_of("|;&(") + 1)));
  if (!missing.empty() && !is_flag(missing[0])) return missing[0];
  return whole_sql(text).empty() ? "shop" : "orders";
}

std::string Vocabulary::completed(const std::string& word) const {
  const auto value = word.contains("=/") ? word.find("=/") + 1 : 0;
  const auto known = completions_.find(word.substr(value));
  if (known != completions_.end()) return word.substr(0, value) + known->second;
  if (is_extension(word)) return "shop" + word;
  if (word.starts_with("@.") && is_extension(word.substr(1))) return "@shop" + word.substr(1);
  return word.size() > 2 && word.ends_with('=') ? word + "shop" : word;
}

Strings Vocabulary::leads_to(const std::string& word) const {
  Strings leads;
  for (const auto& command : commands_ | std::views::values) {
    const auto found = std::find_if(command.begin() + 1, command.end(), [&](const std::string& known) {
      return to_lower(known) == to_lower(word) || (word.contains('=') && known.starts_with(word));
    });
    if (found == command.end() || (operands_.contains(command[0]) && !is_flag(word))) continue;
    const auto lead = join(std::ranges::subrange(command.begin(), found) |
                               std::views::filter(std::not_fn(is_flag)) | std::ranges::to<Strings>(),
                           " ");
    if (!std::ranges::contains(leads, lead)) leads.push_back(lead);
  }
  // Far more guards are about git than about any other program.
  std::ranges::stable_partition(leads, [](const std::string& lead) { return lead.starts_with("git"); });
  return leads;
}

std::string Vocabulary::whole_sql(const std::string& text) const {
  const auto words = words_in(to_upper(text));
  for (auto count = words.size(); count > 0; --count) {
    const auto known = sql_.find(join(words | std::views::take(count) | std::ranges::to<Strings>(), " "));
    if (known == sql_.end()) continue;
    // "delete" and "truncate -s" are commands, and only capitals make one word SQL.
    if (count == 1 && !text.contains(words[0]) &&
        !contains_any(to_upper(text), {" SET", " FROM", " TABLE", " ON"}))
      break;
    return std::string(trim(text)) + (count == words.size() ? " " + known->second : "");
  }
  return "";
}

const Vocabulary& vocabulary() {
  static const Vocabulary known;
  return known;
}

}  // namespace guardfuzz::discovery
