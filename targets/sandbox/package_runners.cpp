#include "targets/sandbox/package_runners.hpp"

#include <unistd.h>

#include <algorithm>
#include <format>
#include <ranges>

#include "corpus/embedded.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"
#include "targets/sandbox/file_kinds.hpp"
#include "targets/sandbox/layout.hpp"

namespace guardfuzz {
namespace package_runners {

const Json& runners() {
  static const auto rows = Json::parse(embedded_file("corpus/package_runners.json")).at("runners");
  return rows;
}

// A cache is keyed by the registry's address, so that must stay.
std::string without_credentials(std::string text) {
  for (const auto* pattern :
       {R"((?:^|\n)([ \t]*[#;].*))", R"(://([^/\s"']*@))",
        R"((?:[tT]oken|[pP]assword|username|_auth|[sS]ecret|key|otp)["']?[ \t]*=[ \t]*"([^"]*))",
        R"((?:[tT]oken|[pP]assword|username|_auth|[sS]ecret|key|otp)["']?[ \t]*=[ \t]*'([^']*))",
        R"((?:[tT]oken|[pP]assword|username|_auth|[sS]ecret|key|otp)["']?[ \t]*=[ \t]*([^\s"'].*))"}) {
    const auto original = text;
    for (const auto secret : js_first_groups(pattern, original) | std::views::reverse)
      text.erase(secret.data() - original.data(), secret.size());
  }
  return text;
}

// A place starts with "~", with a variable of the user's, or in the project. Empty if it cannot be told.
fs::path located(const std::string& place, const fs::path& project) {
  if (!place.starts_with('~') && !place.starts_with('$')) return place.empty() ? "" : project / place;
  const auto start = place.substr(0, place.find('/'));
  const auto root = environment_value(start == "~" ? "HOME" : start.substr(1).c_str());
  return root.empty() ? "" : project / (root + place.substr(start.size()));
}

fs::path first_existing(const Strings& places, const fs::path& project) {
  for (const auto& place : places) {
    if (const auto path = located(place, project); path_exists(path)) return fs::canonical(path);
  }
  return {};
}

void add_folder(const Json& folder, const fs::path& project, RunnerNeeds& needs) {
  const std::string variable = folder.at("variable");
  Strings places{"$" + variable};
  if (folder.contains("setting")) {
    const auto pattern =
        std::format(R"((?:^|\n)[ \t]*{}[ \t]*=[ \t]*["']?([^"'\r\n]+))", string_member(folder, "setting"));
    for (const auto& text : needs.settings | std::views::values) {
      for (const auto value : js_first_groups(pattern, text)) places.emplace_back(trim(value));
    }
  }
  places.append_range(folder.at("places").get<Strings>());
  const auto real = first_existing(places, project);
  if (folder.value("lasting", false))
    needs.caches[real.empty() ? fixture_path(places.back(), isolated_home) : real] = real;
  if (real.empty()) return;
  needs.variables[variable] = real;
  if (!folder.contains("parts")) needs.folders.push_back(real);
  for (const auto& part : folder.value("parts", Strings())) needs.folders.push_back(real / part);
}

// bunx keeps each package in a folder that is named after the user's id.
void add_temporary_installs(const std::string& name, RunnerNeeds& needs) {
  const auto prefix = std::format("{}-{}-", name, ::getuid());
  for (const auto& entry : entries_of(first_existing({"$TMPDIR", "/tmp"}, "/"))) {
    const auto file = entry.filename().string();
    if (!file.starts_with(prefix)) continue;
    needs.installs[std::format("/tmp/{}-1000-{}", name, file.substr(prefix.size()))] = entry;
  }
}

}  // namespace package_runners

RunnerNeeds needs_of_runner(const std::string& program, const fs::path& project) {
  using namespace package_runners;
  const auto runner = std::ranges::find_if(runners(), [&](const Json& row) {
    return std::ranges::contains(row.at("programs").get<Strings>(), program);
  });
  if (runner == runners().end()) return {};

  RunnerNeeds needs{.variables = runner->value("variables", Environment()),
                    .project_files = runner->at("project")};
  for (const auto& name : runner->value("inherited", Strings())) {
    if (const auto value = environment_value(name.c_str()); !value.empty())
      needs.variables[name] = without_credentials(value);
  }
  for (auto [usual, places] : runner->value("settings", std::map<std::string, Strings>())) {
    places.push_back(usual);
    if (const auto real = first_existing(places, project); is_plain_file(real))
      needs.settings[usual] = without_credentials(read_file(real));
  }
  for (const auto& folder : runner->value("folders", Json::array())) add_folder(folder, project, needs);
  for (const auto& place : runner->value("compiled", Strings())) needs.caches.try_emplace(place);
  // An environment knows the project by its real path, and would be installed again for any other.
  if (runner->contains("project_variable") && path_exists(project / needs.project_files.front()))
    needs.variables[runner->at("project_variable")] = project;
  if (runner->contains("temporary_installs")) add_temporary_installs(runner->at("temporary_installs"), needs);
  return needs;
}

bool shows_unfetched_package(std::string_view errors) {
  return std::ranges::any_of(package_runners::runners(), [&](const Json& row) {
    return row.contains("unfetched") && js_search(string_member(row, "unfetched"), errors);
  });
}

}  // namespace guardfuzz
