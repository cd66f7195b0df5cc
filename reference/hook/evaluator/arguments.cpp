#include "reference/hook/evaluator/arguments.hpp"

#include <algorithm>
#include <charconv>

namespace guardfuzz::reference_hook {
namespace {

bool any_listed(std::string_view list, const auto& test) {
  for (std::size_t start = 0; start < list.size();) {
    const auto end = std::min(list.find(' ', start), list.size());
    if (test(list.substr(start, end - start))) return true;
    start = end + 1;
  }
  return false;
}

}  // namespace

bool is_among(std::string_view word, std::string_view list) {
  if (word.empty() || word.contains(' ')) return false;
  for (auto at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const auto end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

bool mentions_any(std::string_view text, std::string_view list) {
  return any_listed(list, [&](std::string_view word) { return text.contains(word); });
}

std::string base_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::optional<long long> whole_number(std::string_view text) {
  long long number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

Strings split_any(std::string_view text, std::string_view separators) {
  Strings pieces;
  for (auto start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const auto end = text.find_first_of(separators, start);
    pieces.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

Arguments::Arguments(Words words, std::string_view valued, Order order) {
  bool options_ended = false;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const auto& word = words[at];
    const auto next_word = [&] { return at + 1 < words.size() ? words[++at] : std::string(); };
    if (options_ended || word.size() < 2 || word.front() != '-') {
      operands.push_back(word);
      options_ended |= order == Order::options_first;
    } else if (word == "--") {
      options_.emplace_back(word, "");
      options_ended = true;
    } else if (const auto equals = word.find('='); word.starts_with("--") && equals != std::string::npos) {
      options_.emplace_back(word.substr(0, equals), word.substr(equals + 1));
    } else if (word.starts_with("--")) {
      options_.emplace_back(word, is_among(word, valued) ? next_word() : "");
    } else {
      for (std::size_t letter = 1; letter < word.size(); ++letter) {
        auto& [name, value] = options_.emplace_back(std::string{'-', word[letter]}, "");
        if (!is_among(name, valued)) continue;
        value = letter + 1 < word.size() ? word.substr(letter + 1) : next_word();
        break;
      }
    }
  }
}

bool Arguments::has(std::string_view names) const {
  return std::ranges::any_of(options_, [&](const auto& option) {
    const auto& given = option.first;
    if (given.size() < 5) return is_among(given, names);
    return any_listed(names, [&](std::string_view name) { return name.starts_with(given); });
  });
}

Strings Arguments::values(std::string_view names) const {
  Strings found;
  for (const auto& [name, text] : options_) {
    if (is_among(name, names)) found.push_back(text);
  }
  return found;
}

std::optional<std::string> Arguments::value(std::string_view names) const {
  const auto found = values(names);
  return found.empty() ? std::nullopt : std::optional(found.back());
}

Strings Arguments::all_except(std::string_view names) const {
  Strings found = operands;
  for (const auto& [name, text] : options_) {
    if (!text.empty() && !is_among(name, names)) found.push_back(text);
  }
  return found;
}

Strings git_subcommand(Words arguments) {
  const Arguments git(arguments, "-C -c --git-dir --work-tree --namespace --config-env --super-prefix",
                      Arguments::Order::options_first);
  if (git.operands.empty()) return {""};
  const auto alias = "alias." + git.operands.front() + "=";
  for (const auto& setting : git.values("-c")) {
    if (!setting.starts_with(alias) || trim(setting).size() == alias.size()) continue;
    auto words = split_any(setting.substr(alias.size()), " \t");
    words.insert(words.end(), git.operands.begin() + 1, git.operands.end());
    return words;
  }
  return git.operands;
}

}  // namespace guardfuzz::reference_hook
