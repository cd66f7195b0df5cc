#include "generators/settings/settings_cases.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "generators/random.hpp"

namespace guardfuzz {
namespace {

// Reserved names and addresses only.
std::string with_made_up_hosts(std::string text, Random random) {
  constexpr std::array services{"api", "cdn", "git", "packages", "registry"};
  constexpr std::array ports{"443", "80", "8080", "8443"};
  text = replace_all(text, "<host>", std::format("{}.example.test", random.pick(services)));
  text = replace_all(text, "<other>", std::format("{}.other.test", random.pick(services)));
  text = replace_all(text, "<v4>", std::format("192.0.2.{}", 1 + random.below(254)));
  text = replace_all(text, "<v6>", std::format("2001:db8::{:x}", 1 + random.below(0xFF)));
  return replace_all(text, "<port>", random.pick(ports)) + "\n";
}

}  // namespace

SettingsCases::SettingsCases(std::uint64_t seed) : seed_(seed) {
  for (const auto& rows : {file_faults(), entry_faults()}) {
    for (const auto& row : rows) {
      const auto name = row.variant.empty() ? row.kind : row.kind + "/" + row.variant;
      for (const auto scope : row.scopes)
        twins_.push_back({std::format("{}/{}", name, name_of(scope)), scope, row});
    }
  }
}

std::optional<Case> SettingsCases::build(const Recipe& recipe) const {
  const auto found = std::ranges::find(twins_, recipe.seed, &Twins::id);
  const bool faulty = !recipe.chain.empty();
  if (found == twins_.end() || (faulty && (recipe.chain != found->faulty().chain || !found->row.faulty)))
    return std::nullopt;
  const auto& row = found->row;
  const Random random(seed_, found->id);
  SettingsInput input{{}, found->scope, row.kind, row.group};
  input.settings[found->scope] =
      with_made_up_hosts(replace_all(row.text, "@", faulty ? *row.faulty : row.clean), random);
  if (row.beside) input.settings[row.beside->first] = with_made_up_hosts(row.beside->second, random);
  if (row.text.contains("CLAUDE_PROJECT_DIR")) input.files[".claude/guard.sh"] = "#!/bin/sh\nexit 0\n";
  return Case{recipe, faulty ? Expected::deny : Expected::pass, std::move(input)};
}

std::string SettingsCases::hint(const std::string& cause) const {
  const auto found = std::ranges::find(twins_, cause, [](const Twins& twins) { return twins.row.kind; });
  return settings_group_hint(found == twins_.end() ? "valid" : found->row.group);
}

}  // namespace guardfuzz
