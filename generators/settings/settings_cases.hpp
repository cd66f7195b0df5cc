#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "generators/case_source.hpp"
#include "generators/settings/faults.hpp"

namespace guardfuzz {

// Labelled settings files. A seed is a clean file, and the transform "fault" makes its faulty twin.

class SettingsCases final : public CaseSource {
 public:
  static constexpr auto fault_transform = "fault";

  struct Twins {
    std::string id;  // "KIND/SCOPE" or "KIND/LIST/SCOPE"
    Scope scope;
    SettingsFault row;

    [[nodiscard]] Recipe clean() const { return {id}; }
    [[nodiscard]] Recipe faulty() const { return {id, {fault_transform}}; }
  };

  explicit SettingsCases(std::uint64_t seed);

  [[nodiscard]] const std::vector<Twins>& twins() const { return twins_; }
  [[nodiscard]] std::optional<Case> build(const Recipe& recipe) const override;
  [[nodiscard]] std::string hint(const std::string& cause) const override;

 private:
  std::uint64_t seed_;
  std::vector<Twins> twins_;
};

}  // namespace guardfuzz
