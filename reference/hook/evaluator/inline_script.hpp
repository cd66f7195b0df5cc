#pragma once

#include <optional>
#include <string>

#include "reference/hook/evaluator/evaluate.hpp"

namespace guardfuzz::reference_hook {

// A program in another language, which is read only for its strings and the libraries that it names.
struct InlineScript {
  std::string code;  // without comments
  Strings literals;  // decoded; adjacent and concatenated ones are joined

  [[nodiscard]] bool uses_network() const;
  [[nodiscard]] bool uses_files() const;
  [[nodiscard]] bool starts_programs() const;
};

// What a call of python, node, ruby, perl and their kin would run, whether given inline, piped or as a file.
std::optional<InlineScript> script_of(const Call& call, const Machine& machine);

}  // namespace guardfuzz::reference_hook
