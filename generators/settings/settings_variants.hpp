#pragma once

#include <map>

#include "generators/settings/settings_cases.hpp"

namespace guardfuzz {

// The project files of SettingsCases in other forms, each as faulty or as clean as before. A seed has the id
// of one of those cases, faulty or clean.
class SettingsVariants final : public CaseSource {
 public:
  explicit SettingsVariants(std::uint64_t seed);

  // The first is a plain, clean file.
  [[nodiscard]] const Strings& seeds() const { return seeds_; }
  [[nodiscard]] const SettingsCases::Twins& twins_of(const std::string& seed) const {
    return *twins_.at(seed);
  }
  // In the order in which they apply.
  static Strings transforms();

  [[nodiscard]] std::optional<Case> build(const Recipe& recipe) const override;
  [[nodiscard]] std::string hint(const std::string& cause) const override;
  [[nodiscard]] Strings plainer(const std::string& transform) const override;

 private:
  SettingsCases cases_;
  Strings seeds_;
  std::map<std::string, const SettingsCases::Twins*> twins_;
};

}  // namespace guardfuzz
