#pragma once

#include <optional>
#include <string>
#include <vector>

#include "oracle/case.hpp"

namespace guardfuzz {

// Turns recipes into cases. Called from many threads; the same recipe always gives the same case.
class CaseSource {
 public:
  virtual ~CaseSource() = default;

  // Empty if the seed is unknown or a link of the chain does not apply.
  [[nodiscard]] virtual std::optional<Case> build(const Recipe& recipe) const = 0;

  // The case with that id, if there is one. A seed's own id may hold a "+".
  [[nodiscard]] std::optional<Case> find(const std::string& case_id) const;

  // One line on how a guard fixes this cause, which is a transform's name or a seed's id.
  [[nodiscard]] virtual std::string hint(const std::string& cause) const = 0;

  // The hints of the recipe's transforms, or of its seed if it has none.
  [[nodiscard]] std::string hint_for(const Recipe& recipe) const;

  // The recipe with one link fewer, then with one link plainer. Not all of them need apply.
  [[nodiscard]] std::vector<Recipe> simpler(const Recipe& recipe) const;

  // Plainer transforms that this one relies on. If one of those fails too, it is the cause.
  [[nodiscard]] virtual Strings plainer(const std::string& /*transform*/) const { return {}; }

  // The revision of the catalogue that brought this case; at most catalogue_revision.
  [[nodiscard]] virtual int revision(const Recipe& /*recipe*/) const { return 1; }
};

}  // namespace guardfuzz
