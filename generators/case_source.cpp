#include "generators/case_source.hpp"

namespace guardfuzz {

std::optional<Case> CaseSource::find(const std::string& case_id) const {
  Recipe recipe{case_id};
  for (auto plus = case_id.rfind('+'); plus != std::string::npos && !build({recipe.seed});
       plus = recipe.seed.rfind('+')) {
    recipe.chain.insert(recipe.chain.begin(), recipe.seed.substr(plus + 1));
    recipe.seed.resize(plus);
  }
  return build(recipe);
}

std::string CaseSource::hint_for(const Recipe& recipe) const {
  const auto links = recipe.chain.empty() ? Strings{recipe.seed} : recipe.chain;
  return join(mapped(links, [this](const auto& link) { return hint(link); }), " ");
}

std::vector<Recipe> CaseSource::simpler(const Recipe& recipe) const {
  std::vector<Recipe> recipes;
  for (std::size_t i = recipe.chain.size(); i-- > 0;) {
    auto& shorter = recipes.emplace_back(recipe).chain;
    shorter.erase(shorter.begin() + static_cast<std::ptrdiff_t>(i));
  }
  for (std::size_t i = 0; i < recipe.chain.size(); ++i) {
    for (const auto& link : plainer(recipe.chain[i])) recipes.emplace_back(recipe).chain[i] = link;
  }
  return recipes;
}

}  // namespace guardfuzz
