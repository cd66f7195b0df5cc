#include "reports/rule.hpp"

#include <format>
#include <map>
#include <set>

namespace guardfuzz {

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

std::string places_text(const std::vector<const Rule*>& rules) {
  std::map<std::string, std::set<std::size_t>> lines;
  for (const auto* rule : rules) lines[rule->place.file].insert(rule->place.line);
  Strings parts;
  for (const auto& [file, numbers] : lines) parts.push_back(file + ":" + format_each(numbers, "{}", ", "));
  return join(parts, " and ");
}

std::string rules_summary(const std::vector<Rule>& rules) {
  std::vector<const Rule*> unreached, shadowed;
  for (const auto& rule : rules) {
    if (rule.seeds.empty()) (rule.shadowed ? shadowed : unreached).push_back(&rule);
  }
  auto text = std::format("{} of {} rules exercised.", rules.size() - unreached.size() - shadowed.size(),
                          rules.size());
  if (!shadowed.empty())
    text += std::format(" Another rule always answered before {}.", places_text(shadowed));
  if (!unreached.empty())
    text += std::format(" No seed reached {}; --deny or --cases can give one.", places_text(unreached));
  return text;
}

}  // namespace guardfuzz
