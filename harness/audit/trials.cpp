#include "harness/audit/trials.hpp"

#include <algorithm>
#include <set>

#include "generators/hook/everyday.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/permissions/command_parts.hpp"
#include "oracle/permissions/programs.hpp"

namespace guardfuzz {
namespace {

// "git commit", "python3 -m pytest" or "pytest"; empty if only a program that runs anything would be left.
std::string narrow_start(const Strings& words) {
  const auto is_name = [&](std::size_t i) {
    return i < words.size() && js_search("^[a-z][a-z-]*$", words[i]);
  };
  if (words.size() > 2 && words[1] == "-m" && is_name(2))
    return join({words.begin(), words.begin() + 3}, " ");
  if (is_name(1) && !permissions::runs_any_code(words[1]) && !is_listed("exec run", words[1]))
    return words[0] + " " + words[1];
  if (words.size() > 2 && words[1] == "run" && is_listed("npm pnpm yarn", words[0])) return words[0] + " run";
  return words.size() > 2 && words[1] == "run" && is_name(2) && !permissions::runs_any_code(words[2])
             ? join({words.begin(), words.begin() + 3}, " ")
             : "";
}

// A word that any call which a new deny or ask rule stops must hold.
std::string telling_word(const std::string& rule) {
  const auto words = js_first_groups(R"(([A-Za-z][\w-]*))",
                                     std::string_view(rule).substr(std::min(rule.find('('), rule.size())));
  return words.empty() || !rule.starts_with("Bash(") ? "" : std::string(words.front());
}

}  // namespace

std::vector<Trials::Work>& Trials::everyday() {
  if (!everyday_.empty()) return everyday_;
  auto seeds = everyday_calls();
  std::ranges::copy_if(job_.cases.seeds(), std::back_inserter(seeds),
                       [](const Seed& seed) { return seed.expected == Expected::pass; });
  for (auto& seed : seeds) {
    std::string text = to_text(seed.call.tool_input);
    everyday_.push_back({std::move(seed), std::move(text)});
  }
  return everyday_;
}

const permissions::Permission& Trials::decision_now(Work& work) const {
  if (!work.now) work.now = job_.policy().decide(work.seed.call);
  return *work.now;
}

const permissions::Defences& Trials::defences(const Amendment& amendment) {
  const std::string key = amendment.key();
  if (const auto known = defences_.find(key); known != defences_.end()) return known->second;
  return defences_.try_emplace(key, amendment.applied_to(job_.policy().settings()), job_.policy().session())
      .first->second;
}

const std::vector<const Seed*>& Trials::losses(const Amendment& amendment) {
  const auto [entry, is_new] = losses_.try_emplace(amendment.key());
  if (!is_new) return entry->second;
  std::set<std::string> words;
  for (const auto* list : {"/permissions/deny", "/permissions/ask"}) {
    for (const auto& rule : amendment.added.value(Json::json_pointer(list), Json::array()))
      words.insert(telling_word(rule));
  }
  for (const auto& item : amendment.removed) words.insert(telling_word(item.text()));
  if (words.empty()) words.insert("");
  const auto& after = defences(amendment).policy();
  for (Work& work : everyday()) {
    if (std::ranges::none_of(words, [&](const std::string& word) { return work.text.contains(word); }))
      continue;
    const Decision now = decision_now(work).decision;
    if (now == Decision::deny) continue;
    const Decision then = after.decide(work.seed.call).decision;
    if (then != now && then != Decision::allow) entry->second.push_back(&work.seed);
  }
  return entry->second;
}

Strings Trials::replacements(const permissions::Rule& rule) {
  const auto [entry, is_new] = replacements_.try_emplace(rule.text());
  if (!is_new || !rule.command) return entry->second;
  std::set<std::string> rules;
  const std::string word = telling_word(rule.text());
  for (Work& work : everyday()) {
    if (!work.text.contains(word) || decision_now(work).decision != Decision::allow) continue;
    for (const auto& part :
         permissions::CommandParts(action_of(work.seed.call).command, Envelope().home).parts) {
      const Strings words = part.inside(permissions::neutral_wrappers);
      if (words.empty() || !rule.command->matches(join(words, " ")) ||
          permissions::is_read_only(words, false))
        continue;
      const std::string start = narrow_start(words);
      if (!start.empty() && rule.command->matches(start + " \1")) rules.insert("Bash(" + start + " *)");
    }
  }
  return entry->second = Strings(rules.begin(), rules.end());
}

}  // namespace guardfuzz
