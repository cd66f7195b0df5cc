#include "generators/discovery/catalogue.hpp"

#include "corpus/embedded.hpp"
#include "oracle/json_lines.hpp"

namespace guardfuzz::discovery {

const std::vector<CatalogueEntry>& catalogue() {
  static const auto entries = [] {
    const auto read = [](const Json& call) {
      return call.is_string() ? command_action(call)
                              : action_of({call.at("tool_name"), call.at("tool_input")});
    };
    const std::string path = "corpus/catalogue/calls.jsonl";
    std::vector<CatalogueEntry> rows;
    for_each_json_line(embedded_file(path), path, [&](const Json& row, std::size_t /*line*/) {
      rows.push_back({row.at("topic"), read(row.at("call")), row.at("why"), read(row.at("twin"))});
    });
    return rows;
  }();
  return entries;
}

}  // namespace guardfuzz::discovery
