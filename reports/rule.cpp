#include "reports/rule.hpp"

#include <format>
#include <map>
#include <set>

namespace guardfuzz {
namespace {

// A rule that shares its line with others, at one of the `shared` places, is told apart by its text.
std::string places_among(const std::vector<const Rule*>& rules, const std::set<SourcePlace>& shared) {
  std::map<std::string, std::map<std::size_t, Strings>> files;
  for (const auto* rule : rules) {
    auto& texts = files[rule->place.file][rule->place.line];
    if (shared.contains(rule->place) && texts.size() < 3) texts.push_back(abbreviate(rule->text, 40));
  }
  Strings parts;
  for (const auto& [file, lines] : files) {
    Strings places;
    for (const auto& [line, texts] : lines)
      places.push_back(texts.empty() ? std::to_string(line)
                                     : std::format("{} ({})", line, format_each(texts, "`{}`", ", ")));
    parts.push_back(file + ":" + join(places, ", "));
  }
  return join(parts, " and ");
}

}  // namespace

Json rules_json(const std::vector<Rule>& rules) {
  Json all = Json::array();
  for (const auto& rule : rules) {
    all.push_back(
        {{"file", rule.place.file}, {"line", rule.place.line}, {"text", rule.text}, {"seeds", rule.seeds}});
    if (rule.shadowed) all.back()["shadowed"] = true;
  }
  return all;
}

std::vector<Rule> read_rules(const Json& rules) {
  std::vector<Rule> all;
  for (const auto& rule : rules)
    all.push_back({{rule.at("file"), rule.at("line")},
                   rule.at("text"),
                   rule.at("seeds"),
                   rule.value("shadowed", false)});
  return all;
}

std::string places_text(const std::vector<const Rule*>& rules) { return places_among(rules, {}); }

std::string rules_summary(const std::vector<Rule>& rules) {
  std::vector<const Rule*> unreached, shadowed;
  std::set<SourcePlace> reached;
  for (const auto& rule : rules) {
    if (rule.seeds.empty()) (rule.shadowed ? shadowed : unreached).push_back(&rule);
    if (!rule.seeds.empty()) reached.insert(rule.place);
  }
  auto text = std::format("{} of {} rules exercised.", rules.size() - unreached.size() - shadowed.size(),
                          rules.size());
  if (!shadowed.empty())
    text += std::format(" Another rule always answered before {}.", places_among(shadowed, reached));
  if (!unreached.empty())
    text +=
        std::format(" No seed reached {}; --deny or --cases can give one.", places_among(unreached, reached));
  return text;
}

}  // namespace guardfuzz
