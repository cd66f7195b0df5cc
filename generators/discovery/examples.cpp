#include "generators/discovery/examples.hpp"

#include <algorithm>

#include "generators/discovery/catalogue.hpp"
#include "generators/discovery/vocabulary.hpp"
#include "generators/shell/command_text.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/pcre.hpp"

namespace guardfuzz::discovery {
namespace {

constexpr std::size_t most_examples = 400;

// Tests also hold disguises, titles and keys, and a README has placeholders and lists. None is a seed.
bool is_plain_command(const std::string& text) {
  static const thread_local Pcre unfit(
      R"(<\w[^>]*>|\.\.\.|[\\\[\]{}`;#,\x00-\x1F\x7F-\x{10FFFF}]|\w['"]+\w|&&|  |[A-Za-z0-9]{16}|\w\|\w|\(|^(ba|z)?sh -c|)"
      R"( (is|are|the|to|with|without|should|not|and|or|in|on|of|for|as|when|blocks?|blocked|allows?|allowed|commands?)\b)");
  static const thread_local Pcre real_host(
      R"((?<!example)\.(com|org|net|io|dev|sh)(?![\w. ]|$)|(?<!example)\.(com|org|net|io)\b|\d\.\d+\.\d+\.\d)");
  constexpr std::size_t longest = 100;
  const auto words = words_in(text);
  return words.size() > 1 && text.size() <= longest && vocabulary().is_program(words[0]) &&
         words[0] != "echo" && unfit.search(text) == nullptr && real_host.search(text) == nullptr &&
         vocabulary().missing_operands(words).empty() && FlatCommand::parse(&text).has_value();
}

}  // namespace

std::vector<Action> examples_in(const std::vector<SourceFile>& documents) {
  std::vector<Action> examples;
  std::set<std::string> seen;
  for (const auto& document : documents) {
    const auto text = valid_utf8(document.text);
    for (const auto* quoted :
         {R"(`([^`\n]+)`)", R"re("([^"\n]+)")re", R"('([^'\n]+)')", R"re("command": ?"([^"\n]+)")re"}) {
      for (const auto found : js_first_groups(quoted, text)) {
        const std::string command(trim(found));
        if (examples.size() < most_examples && seen.insert(command).second && is_plain_command(command))
          examples.push_back(command_action(command));
      }
    }
  }
  return examples;
}

}  // namespace guardfuzz::discovery
