#include "generators/hook/flaws.hpp"

#include <fnmatch.h>
#include <algorithm>

#include "corpus/embedded.hpp"
#include "oracle/json.hpp"

namespace guardfuzz {

const std::vector<Flaw>& known_flaws() {
  static const auto flaws = mapped(Json::parse(embedded_file("corpus/flaws.json")), [](const Json& row) {
    return Flaw{row.at("id"),
                row.at("title"),
                row.value("blocks", false),
                row.value("transforms", Strings()),
                row.value("scouts", Strings()),
                row.value("advice", ""),
                {{Language::python, row.value("python", "")},
                 {Language::javascript, row.value("javascript", "")},
                 {Language::shell, row.value("shell", "")}}};
  });
  return flaws;
}

const Flaw& flaw_named(std::string_view id) {
  return known_flaws().at(std::ranges::find(known_flaws(), id, &Flaw::id) - known_flaws().begin());
}

const Flaw* flaw_shown_by(const std::string& transform, bool blocks) {
  const auto matches = [&](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), transform.c_str(), 0) == 0;
  };
  const auto found = std::ranges::find_if(known_flaws(), [&](const Flaw& flaw) {
    return flaw.blocks == blocks && std::ranges::any_of(flaw.transforms, matches);
  });
  return found == known_flaws().end() ? nullptr : &*found;
}

}  // namespace guardfuzz
