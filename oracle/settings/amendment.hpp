#pragma once

#include "oracle/settings/settings.hpp"

namespace guardfuzz {

inline SourcePlace place_of(const Setting& setting) {
  const auto position = setting.file->positions.find(setting.pointer);
  return {setting.file->path, position.line, position.column};
}

// A change to the settings, to try out.
struct Amendment {
  std::vector<Setting> removed;  // items of lists
  Json added = Json::object();   // one more file
  Scope scope = Scope::user;     // of that file

  // The same for equal changes.
  [[nodiscard]] std::string key() const;
  [[nodiscard]] Settings applied_to(const Settings& settings) const;
};

}  // namespace guardfuzz
