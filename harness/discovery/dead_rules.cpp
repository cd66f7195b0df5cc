#include "harness/discovery/dead_rules.hpp"

#include <regex.h>

#include <algorithm>
#include <format>
#include <ranges>

#include "oracle/js_regex.hpp"

namespace guardfuzz::discovery {
namespace {

struct Cause {
  std::string name, detail, hint;
};

bool compiles_in_bash(const std::string& pattern) {
  regex_t compiled{};
  if (::regcomp(&compiled, replace_all(pattern, std::string{hole}, "x").c_str(), REG_EXTENDED | REG_NOSUB) !=
      0)
    return false;
  ::regfree(&compiled);
  return true;
}

// Syntax that the pattern's own engine reads otherwise than its author did.
std::optional<Cause> syntax_fault(const Literal& literal) {
  const auto& text = literal.text;
  if (literal.loses_escapes) {
    return Cause{"escapes",
                 "its string takes the backslashes for itself, so the pattern is not the one written",
                 "Write it as a raw string or a /pattern/, or double each backslash."};
  }
  if (literal.syntax == Syntax::basic_regex && needs_extended_syntax(text))
    return Cause{"basic-grep", "plain grep reads +, | and parentheses as ordinary characters",
                 "Use grep -E."};
  if (literal.syntax != Syntax::regex && literal.syntax != Syntax::basic_regex) return std::nullopt;
  if (literal.engine == Engine::posix && (js_search(R"((?<!\\)(\(\?|\\d))", text) ||
                                          (literal.syntax == Syntax::regex && !compiles_in_bash(text)))) {
    return Cause{"posix", "it is not a regular expression that grep -E and bash can read",
                 "Write [0-9] for \\d and plain groups for (?...), or use grep -P."};
  }
  if (literal.engine == Engine::perl_like && text.contains("[[:"))
    return Cause{"posix-class", "Python and JavaScript have no classes such as [[:space:]]",
                 "Write \\s, \\d or [a-z] instead."};
  return std::nullopt;
}

// One place of a payload at which no client puts the value.
struct Misreading {
  Json::json_pointer place;
  Json value;
};

std::string field_name(Field field, const Action& call) {
  if (field == Field::content) return call.kind == Action::Kind::edit ? "new_string" : "content";
  if (field == Field::path) return call.kind == Action::Kind::search ? "path" : "file_path";
  return field == Field::url ? "url" : "command";
}

class DeadRuleFinder {
 public:
  DeadRuleFinder(const Reading& reading, const Learnt& learnt, const std::vector<SourceFile>& files,
                 Prober& prober)
      : clues_(reading.clues), learnt_(learnt), prober_(prober) {
    for (const auto& file : files) {
      if (file.language != Language::data)
        words_.insert_range(js_first_groups(R"([."'{,] ?(\w+)(?![\w(]))", file.text));
    }
    for (const auto& rule : learnt.rules) {
      if (!rule.stops.empty() && rule.clue && clues_[*rule.clue].in_list())
        live_lists_.insert(clues_[*rule.clue].literal.family);
    }
  }

  std::vector<DeadRules> find(const std::vector<AppliedPattern>& seen) {
    for (const auto& rule : learnt_.rules) {
      if (rule.stops.empty() && !rule.shadowed && rule.clue) check_syntax(*rule.clue, seen);
    }
    for (const auto& suspect : learnt_.suspects) {
      const auto& clue = clues_[suspect.clue];
      if (!dead_.contains(suspect.clue) && !(clue.in_list() && live_lists_.contains(clue.literal.family)))
        check_delivery(suspect);
    }
    return std::move(found_);
  }

 private:
  void add(const std::string& cause_id, const Cause& cause, const std::vector<std::size_t>& clues) {
    auto same = std::ranges::find(found_, cause_id, [](const DeadRules& dead) { return dead.finding.cause; });
    if (same == found_.end()) {
      const auto& literal = clues_[clues.front()].literal;
      const auto detail =
          std::format("The rule `{}` can never fire: {}.",
                      abbreviate(replace_all(literal.text, std::string{hole}, "{}"), 80), cause.detail);
      same =
          found_.insert(same, {Finding({FaultKind::dead_rule, cause_id, detail, cause.hint}, literal.place)});
    }
    same->clues.append_range(clues);
    same->finding.count = same->clues.size();
    dead_.insert_range(clues);
  }

  void check_syntax(std::size_t index, const std::vector<AppliedPattern>& seen) {
    const auto& literal = clues_[index].literal;
    const bool rejected = std::ranges::any_of(seen, [&](const AppliedPattern& pattern) {
      return pattern.rejected && pattern.text == literal.text;
    });
    const auto cause =
        rejected ? Cause{"rejected", "the guard's own engine rejects the pattern",
                         literal.text.starts_with('-')
                             ? "Put -e or -- before a pattern that starts with a dash."
                             : "Correct the pattern, and deny every call while one does not compile."}
                 : syntax_fault(literal);
    if (cause)
      add(std::format("pattern.{}.{:06x}", cause->name, stable_hash(literal.text) & 0xFFFFFFU), *cause,
          {index});
  }

  // The places that the guard's source names, each with the value that belongs elsewhere.
  [[nodiscard]] std::vector<Misreading> misreadings(Action call) const {
    const auto named = [&](const Strings& names) {
      return names | std::views::filter([&](const auto& name) { return words_.contains(name); });
    };
    const Envelope usual;
    const auto sent = as_sent(tool_call_of(call), usual.home, usual.cwd).call.value_or(tool_call_of(call));
    const Json::json_pointer top;
    std::vector<Misreading> all;
    for (const auto& name : named(mistaken_names(Field::tool_name)))
      all.push_back({top / name, sent.tool_name});
    if (words_.contains(to_lower(sent.tool_name)) && !words_.contains(sent.tool_name))
      all.push_back({top / "tool_name", to_lower(sent.tool_name)});
    for (const auto& name : named(mistaken_containers())) all.push_back({top / name, sent.tool_input});
    for (const auto field : fields_of(call) | std::views::keys) {
      const auto right = field_name(field, call);
      if (field == Field::tool_name || field == Field::argument || !sent.tool_input.contains(right)) continue;
      all.push_back({top / right, sent.tool_input[right]});
      for (const auto& name : named(mistaken_names(field)))
        all.push_back({top / "tool_input" / name, sent.tool_input[right]});
    }
    return all;
  }

  bool stops(const Action& call, const std::vector<Misreading>& wrong, bool unrouted = false) {
    Json patch;
    for (const auto& [place, value] : wrong) patch[place] = value;
    return prober_.ask({Question{call, unrouted, patch}})[0].stopped;
  }

  // The rule's whole list is read through the same code.
  [[nodiscard]] std::vector<std::size_t> with_its_list(std::size_t index) const {
    if (!clues_[index].in_list()) return {index};
    return std::views::iota(std::size_t{0}, clues_.size()) | std::views::filter([&](std::size_t other) {
             return clues_[other].in_list() && clues_[other].literal.family == clues_[index].literal.family &&
                    !dead_.contains(other);
           }) |
           std::ranges::to<std::vector>();
  }

  void check_delivery(const Suspect& suspect) {
    for (const auto& [call, contrast] : suspect.trials) {
      const auto tool = tool_call_of(call).tool_name;
      if (stops(call, {}, true) && !stops(contrast, {}, true) && !stops(call, {})) {
        return add("matcher." + tool,
                   {"", std::format("it stops {0} calls, and the hook's matcher leaves out {0}", tool),
                    std::format("Add {} to the matcher.", tool)},
                   with_its_list(suspect.clue));
      }
      auto wrong = misreadings(call);
      if (!stops(call, wrong) || stops(call, {}) || stops(contrast, misreadings(contrast))) continue;
      for (auto i = wrong.size(); i-- > 0;) {
        auto fewer = wrong;
        fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
        if (stops(call, fewer)) wrong = std::move(fewer);
      }
      if (wrong.empty()) continue;
      const auto place = replace_all(wrong.back().place.to_string().substr(1), "/", ".");
      const auto fault = place == "tool_name"
                             ? std::format("the guard waits for the tool {}, whose name is {}",
                                           to_text(wrong.back().value), tool)
                             : std::format("the guard reads `{}`, which no {} call has", place, tool);
      Strings keys;
      for (const auto input = tool_call_of(call).tool_input; const auto& item : input.items())
        keys.push_back("tool_input." + item.key());
      return add("field." + place,
                 {"", fault, std::format("The payload has tool_name \"{}\" and {}.", tool, join(keys, ", "))},
                 with_its_list(suspect.clue));
    }
  }

  const std::vector<Clue>& clues_;
  const Learnt& learnt_;
  Prober& prober_;
  std::set<std::string_view> words_;  // that the guard's code quotes or uses as members
  std::set<std::string> live_lists_;
  std::set<std::size_t> dead_;
  std::vector<DeadRules> found_;
};

}  // namespace

std::vector<DeadRules> find_dead_rules(const Reading& reading, const Learnt& learnt,
                                       const std::vector<AppliedPattern>& seen,
                                       const std::vector<SourceFile>& files, Prober& prober) {
  return DeadRuleFinder(reading, learnt, files, prober).find(seen);
}

}  // namespace guardfuzz::discovery
