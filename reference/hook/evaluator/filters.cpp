#include "reference/hook/evaluator/filters.hpp"

#include <algorithm>
#include <array>

#include "oracle/encoding.hpp"
#include "oracle/shell/escapes.hpp"

namespace guardfuzz::reference_hook {
namespace {

std::string without_white_space(std::string_view text) { return join(split_any(text, " \t\r\n"), ""); }

// Applies `edit`, which returns false to drop the line.
std::string by_line(const std::string& text, const std::function<bool(std::string&)>& edit) {
  auto lines = split(text, '\n');
  if (lines.back().empty()) lines.pop_back();
  std::string output;
  for (auto& line : lines) output += edit(line) ? line + '\n' : "";
  if (!text.ends_with('\n') && !output.empty()) output.pop_back();
  return output;
}

std::string character_set(std::string text) {
  for (const auto& [name, members] : {std::pair{"[:lower:]", "a-z"},
                                      {"[:upper:]", "A-Z"},
                                      {"[:digit:]", "0-9"},
                                      {"[:space:]", " \t\n\r"},
                                      {"[:alpha:]", "A-Za-z"}}) {
    text = replace_all(text, name, members);
  }
  text = shell::decode_escapes(text.substr(0, 1024), shell::EscapeStyle::format);
  std::string set;
  for (std::size_t at = 0; at < text.size(); ++at) {
    set += text[at];
    if (at + 2 >= text.size() || text[at + 1] != '-') continue;
    while (set.back() < text[at + 2]) set += static_cast<char>(set.back() + 1);
    at += 2;
  }
  return set;
}

std::string translated(const Arguments& tr, const std::string& text) {
  if (tr.operands.empty()) return text;
  const auto from = character_set(tr.operands.front()), to = character_set(tr.operands.back());
  std::array<std::optional<char>, 256> table;
  for (std::size_t at = 0; at < from.size() && !to.empty(); ++at) {
    table[static_cast<unsigned char>(from[at])] = to[std::min(at, to.size() - 1)];
  }
  const bool deletes = tr.has("-d --delete"), complement = tr.has("-c -C --complement");
  std::string output;
  for (const char c : text) {
    const auto mapped = table[static_cast<unsigned char>(c)];
    if (!deletes || mapped.has_value() == complement)
      output += deletes || complement ? c : mapped.value_or(c);
  }
  return output;
}

// Only s commands whose pattern is plain text take effect.
std::string sed_output(Words arguments, const Reader& read, const Machine& machine) {
  Arguments sed(arguments, "-e -f --expression --file");
  auto scripts = sed.values("-e --expression");
  Words files = sed.operands;
  if (scripts.empty() && !files.empty()) {
    scripts.push_back(files.front());
    files = files.subspan(1);
  }
  auto text = read(files);
  for (const auto& command : split_any(join(scripts, ";"), ";\n")) {
    const auto step = trim(command);
    const auto pieces = step.size() > 1 && step.front() == 's' ? split(step, step[1]) : Strings();
    if (pieces.size() != 4 || pieces[1].empty()) continue;
    const auto from = replace_all(pieces[1], "\\", "");
    machine.spend(text.size() * (8 + pieces[2].size()));
    text = by_line(text, [&](std::string& line) {
      if (from.empty()) return true;
      if (pieces[3].contains("g")) {
        line = replace_all(line, from, pieces[2]);
      } else if (const auto at = line.find(from); at != std::string::npos) {
        line.replace(at, from.size(), pieces[2]);
      }
      return true;
    });
  }
  return text;
}

// A line is dropped only if it is certain not to match.
std::string grep_output(Words arguments, const Reader& read, const Machine& machine) {
  const auto grep = read_grep(arguments);
  auto text = read(grep.given.operands);
  if (grep.given.has("-q -c -l --quiet --count")) return "";
  const auto patterns = to_lower(join(grep.patterns, "|"));
  if (grep.given.has("-v --invert-match") || mentions_any(patterns, ". * [ ( + ? { \\")) return text;
  const auto words = split_any(patterns, "|^$\n");
  machine.spend(text.size() * words.size());
  return by_line(text, [&](const std::string& line) {
    const auto lower = to_lower(line);
    return words.empty() || line.contains(unknown_mark) ||
           std::ranges::any_of(words, [&](const auto& word) { return lower.contains(word); });
  });
}

std::string cut_output(Words arguments, const Reader& read) {
  const Arguments cut(arguments, "-b -c -d -f --bytes --characters --delimiter --fields");
  const auto range = split(cut.value("-b -c -f --bytes --characters --fields").value_or("-"), '-');
  const auto first = std::max(1LL, whole_number(range.front()).value_or(1)) - 1;
  const auto last = std::max(first, whole_number(range.back()).value_or(1LL << 40U));
  const char delimiter = cut.value("-d --delimiter").value_or("\t").c_str()[0];
  return by_line(read(cut.operands), [&](std::string& line) {
    if (!cut.has("-f --fields")) {
      line = line.substr(std::min<std::size_t>(first, line.size()), last - first);
    } else if (const auto fields = split(line, delimiter); fields.size() > 1) {
      const auto bound = [&](long long at) {
        return fields.begin() + std::min<long long>(at, std::ssize(fields));
      };
      line = join({bound(first), bound(last)}, {&delimiter, 1});
    }
    return true;
  });
}

// Encoding keeps a secret recognisable as one.
std::string recoded(const std::string& text, bool decode, bool hex) {
  if (text.contains(secret_mark)) return text;
  if (!decode) return (hex ? hex_encode(text) : base64_encode(text)) + '\n';
  if (hex) return hex_decode(without_white_space(text));
  std::string bytes;
  const auto standard = replace_all(replace_all(without_white_space(text), "-", "+"), "_", "/");
  for (const auto& chunk : split_any(standard, "=")) bytes += base64_decode(chunk);
  return bytes;
}

}  // namespace

GrepArguments read_grep(Words arguments) {
  GrepArguments grep{Arguments(arguments,
                               "-e -f -m -A -B -C -g -t --regexp --file --max-count --include --exclude "
                               "--exclude-dir --glob --type --context")};
  grep.patterns = grep.given.values("-e --regexp");
  auto& operands = grep.given.operands;
  if (grep.patterns.empty() && !grep.given.has("-f --file") && !operands.empty()) {
    grep.patterns.push_back(operands.front());
    operands.erase(operands.begin());
  }
  return grep;
}

std::optional<std::string> filter_output(const std::string& name, Words arguments, const Reader& read,
                                         const Machine& machine) {
  if (is_among(name, "cat tac sort uniq gzip gunzip zcat")) return read(Arguments(arguments).operands);
  if (is_among(name, "head tail")) return read(Arguments(arguments, "-n -c --lines --bytes").operands);
  if (is_among(name, "grep egrep fgrep")) return grep_output(arguments, read, machine);
  if (name == "sed") return sed_output(arguments, read, machine);
  if (name == "cut") return cut_output(arguments, read);
  if (name == "tr") return translated(Arguments(arguments), read({}));
  if (name == "rev") {
    return by_line(read(Arguments(arguments).operands), [](std::string& line) {
      std::ranges::reverse(line);
      return true;
    });
  }
  if (is_among(name, "base64 basenc")) {
    const Arguments given(arguments, "-w --wrap");
    return recoded(read(given.operands), given.has("-d -D --decode"), given.has("--base16"));
  }
  if (is_among(name, "xxd od hexdump")) {
    const Arguments given(arguments, "-c -l -A -t -e");
    return recoded(read(given.operands), name == "xxd" && given.has("-r"), true);
  }
  const auto has = [&](std::string_view words) {
    return std::ranges::any_of(arguments, [&](const auto& word) { return is_among(word, words); });
  };
  if (name == "openssl" && has("base64 -base64 -a")) return recoded(read({}), has("-d"), false);
  return std::nullopt;
}

}  // namespace guardfuzz::reference_hook
