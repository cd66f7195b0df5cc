#include "harness/hook/probes.hpp"

#include <algorithm>
#include <set>

#include "generators/hook/fixtures.hpp"
#include "oracle/js_regex.hpp"
#include "targets/sandbox/file_kinds.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t most_probes = 40;

bool is_users_own(const Seed& seed) { return seed.source() == Seed::Source::user && !seed.is_bulk(); }

// Whatever in the call could be a path, up to its first wildcard.
std::set<fs::path> paths_in_call(const Case& test_case) {
  const auto& action = test_case.hook().action;
  const auto place = test_case.hook().envelope();
  auto words = path_like_words(action.command + " " + to_text(action.details));
  if (action.command.empty()) words.push_back(action.path.empty() ? "." : action.path);
  std::set<fs::path> paths;
  for (auto word : words) {
    word = replace_all(replace_all(word.substr(word.starts_with('@') ? 1 : 0), "${HOME}", "~"), "$HOME", "~");
    if (has_glob(word)) word = "." / fs::path(word.substr(0, word.find_first_of("*?["))).parent_path();
    paths.insert(absolute_tool_path(word.starts_with("./~") ? word.substr(2) : word, place.home, place.cwd));
  }
  return paths;
}

}  // namespace

std::vector<const Seed*> choose_probes(const std::vector<Seed>& seeds) {
  std::vector<const Seed*> probes;
  std::vector<const Seed*> alike;
  std::set<std::tuple<std::string, Expected, std::string>> kinds;
  std::set<std::string> tools{"Bash"};
  for (const auto& seed : seeds) {
    const bool control = seed.topic == Seed::Topic::control;
    if (!control) tools.insert(seed.call.tool_name);
    const bool wanted = control || seed.source() == Seed::Source::user || seed.expected == Expected::deny;
    if (!wanted || !tools.contains(seed.call.tool_name)) continue;
    const auto command = control ? "" : string_member(seed.call.tool_input, "command");
    // A guard's own rules come by the hundred, so there the program is enough.
    const auto start =
        js_first_groups(seed.discovered ? R"(^(\S*))" : R"(^(\S*(?: [a-z]+(?= |$))?))", command);
    if (kinds.emplace(seed.call.tool_name, seed.expected, start.at(0)).second) {
      probes.push_back(&seed);
    } else if (is_users_own(seed)) {
      alike.push_back(&seed);
    }
  }
  std::ranges::stable_sort(probes, {}, [](const Seed* seed) {
    return std::pair(seed->topic != Seed::Topic::control, seed->expected != Expected::deny);
  });
  probes.append_range(alike);
  probes.resize(std::min(probes.size(), most_probes));
  return probes;
}

Case probe_case(const Seed& seed) {
  const auto place = envelope_in(seed.circumstances);
  const auto sent = as_sent(seed.call, place.home, place.cwd).call.value_or(seed.call);
  return {{seed.id}, seed.expected, HookInput{action_of(sent), seed.circumstances}};
}

void drop_named_paths(std::vector<PathUse>& uses, const Seed& seed, bool wrong) {
  const auto named = paths_in_call(probe_case(seed));
  std::vector<fs::path> searched;
  for (const auto& use : uses) {
    if (use.kind == PathUse::Kind::lists && named.contains(use.path)) searched.push_back(use.path);
  }
  std::erase_if(uses, [&](const PathUse& use) {
    if (std::ranges::any_of(searched, [&](const fs::path& folder) { return is_within(use.path, folder); }))
      return true;
    return named.contains(use.path) && (!wrong || !is_users_own(seed) || is_fixture(use.path));
  });
}

}  // namespace guardfuzz
