#include <format>

#include "harness/output/baseline.hpp"
#include "oracle/error.hpp"
#include "oracle/json_lines.hpp"

namespace guardfuzz {

namespace {

std::string one_line(const std::set<std::string>& names) {
  return replace_all(to_text(names), "\",\"", "\", \"");
}

}  // namespace

Baseline Baseline::parse(std::string_view text, const std::string& name) {
  const auto file = parse_json_file(text, name);
  if (!file.is_object() || !file.contains("schema") || !file.contains("accepted"))
    throw Error("{}: not a guardfuzz baseline", name);
  if (file["schema"] != 1)
    throw Error("{}: \"schema\" is {}, and this guardfuzz reads 1", name, to_text(file["schema"]));
  try {
    return {parse_enum<RunKind>(file.at("command").get<std::string>()),
            file.at("catalogue"),
            file.at("guarded"),
            file.value("passed", Json::array()),
            file.at("accepted"),
            file.value("discovered", std::vector<Json>())};
  } catch (const Json::exception& error) {
    throw Error("{}: not a guardfuzz baseline: {}", name, cause_of(error));
  } catch (const Error& error) {
    throw Error("{}: not a guardfuzz baseline: {}", name, error.what());
  }
}

std::string Baseline::text() const {
  const auto block = [](const Strings& lines, const std::string& indent, std::string_view brackets) {
    return lines.empty() ? std::string(brackets)
                         : std::format("{}\n{}  {}\n{}{}", brackets[0], indent, join(lines, ",\n  " + indent),
                                       indent, brackets[1]);
  };
  const auto listed = [&](const std::set<std::string>& seeds) {
    return block(mapped(seeds, [](const auto& seed) { return to_text(seed); }), "  ", "[]");
  };
  const auto rows = mapped(discovered, [](const Json& row) { return to_text(row); });
  Strings findings;
  for (const auto& [id, cases] : accepted) {
    Strings lines;
    for (const auto& [transforms, failing] : cases)
      lines.push_back(to_text(transforms) + ": " + one_line(failing));
    findings.push_back(to_text(id) + ": " + block(lines, "    ", "{}"));
  }
  return block({"\"schema\": 1", "\"command\": " + to_text(name_of(command)),
                std::format("\"catalogue\": {}", catalogue), "\"guarded\": " + listed(guarded),
                "\"passed\": " + listed(passed), "\"discovered\": " + block(rows, "  ", "[]"),
                "\"accepted\": " + block(findings, "  ", "{}")},
               "", "{}") +
         "\n";
}

}  // namespace guardfuzz
