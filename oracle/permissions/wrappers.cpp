#include <algorithm>
#include <array>

#include "oracle/js_regex.hpp"
#include "oracle/permissions/reading.hpp"

namespace guardfuzz {
namespace {
namespace known_wrappers {

// These are the client's limits, not the programs' own: it does not know `nice -n5`, for one.
struct Wrapper {
  std::string_view name;
  std::string_view valued;   // options that take the next word
  std::string_view plain;    // a pattern for the other options that the client knows
  std::size_t operands = 0;  // before the command
  std::string_view script;   // the option whose value is a command line
};

constexpr auto wrappers = std::to_array<Wrapper>({
    {"builtin"},
    {"chrt", "", "", 1},
    {"command", "", "^-p+$"},
    {"doas", "-u -C"},
    {"env", "-u -C --unset --chdir", "", 0, "-S"},
    {"exec", "-a"},
    {"flock", "-w -E --timeout", "", 1, "-c"},
    {"ionice", "-c -n"},
    {"ltrace", "-o -e -p -s"},
    {"nice", "-n", R"(^-\d+$)"},
    {"nocorrect"},
    {"noglob"},
    {"nohup", "", "^$"},
    {"nsenter", "-t"},
    {"pkexec", "--user"},
    {"script", "", "", 1, "-c"},
    {"setsid"},
    {"stdbuf", "", "^-[ioe]."},
    {"strace", "-o -e -p -s"},
    {"sudo", "-u -g -h -p -C -D -R -T -U --user --group"},
    {"taskset", "", "", 1},
    {"time", "", "^-p$"},
    {"timeout", "-s -k --signal --kill-after",
     "^(-v|-[ks].+|--(foreground|preserve-status|verbose|signal=.+|kill-after=.+))$", 1},
    {"unshare"},
    {"watch", "-n --interval"},
    {"xargs", "-a -d -E -I -L -n -P -s"},
});

const Wrapper* find(std::string_view program) {
  const auto* found = std::ranges::find(wrappers, base_name(program), &Wrapper::name);
  return found == wrappers.end() ? nullptr : found;
}

}  // namespace known_wrappers
}  // namespace

bool is_known_wrapper(const std::string& program) { return known_wrappers::find(program) != nullptr; }

Strings wrapped_command(const Strings& words) {
  const auto* wrapper = words.empty() ? nullptr : known_wrappers::find(words[0]);
  if (wrapper == nullptr) return {};
  std::size_t operands = wrapper->operands;
  for (auto word = words.begin() + 1; word != words.end(); ++word) {
    const bool has_next = word + 1 != words.end();
    if (has_next && is_listed(wrapper->script, *word)) return split(word[1], ' ');
    if (has_next && is_listed(wrapper->valued, *word)) {
      ++word;
    } else if (word->starts_with('-')) {
      if (*word != "--" && !js_search(wrapper->plain, *word)) return {};
    } else if (operands > 0) {
      --operands;
    } else if (!(*word).contains("=")) {
      return {word, words.end()};
    }
  }
  return {};
}

}  // namespace guardfuzz
