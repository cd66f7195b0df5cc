#include "tests/support/support.hpp"

#include "oracle/client_json.hpp"
#include "oracle/error.hpp"

namespace guardfuzz::testing {

fs::path source_path(const fs::path& relative) { return GUARDFUZZ_SOURCE_DIR / relative; }

fs::path built_program(const std::string& name) { return fs::path(GUARDFUZZ_BIN_DIR) / name; }

fs::path node_program() { return find_program("node", own_search_path()).value(); }

fs::path peer_path(const fs::path& relative) {
  const auto path = source_path("build/peers") / relative;
  if (!fs::exists(path)) throw Error("{} is missing; run scripts/peers", path.string());
  return fs::canonical(path.parent_path()) / path.filename();
}

std::vector<Json> read_json_lines(const fs::path& path) {
  std::vector<Json> rows;
  for (const auto& line : split(read_file(path), '\n')) {
    if (!line.empty()) rows.push_back(parse_client_json(line).value());
  }
  return rows;
}

Workspace::Workspace() {
  fs::create_directories(project());
  fs::create_directories(folder_.path() / "tmp");
  environment = {{"HOME", home()},
                 {"TMPDIR", folder_.path() / "tmp"},
                 {"PATH", GUARDFUZZ_BIN_DIR ":" + node_program().parent_path().string() + ":/usr/bin:/bin"}};
}

fs::path Workspace::write(const fs::path& relative, std::string_view content) const {
  auto path = (project() / relative).lexically_normal();
  write_file(path, content);
  if (content.starts_with("#!")) fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
  return path;
}

Observation Workspace::run(const Strings& argv, std::string_view input) const {
  return observe(*start_process({argv, environment, project()}), {.input = input, .timeout = Seconds(800)});
}

Observation Workspace::guardfuzz(Strings arguments) const {
  arguments.insert(arguments.begin(), built_program("guardfuzz"));
  return run(arguments);
}

Json Workspace::report(Strings arguments) const {
  // A file, since of a long stream only the ends are kept.
  const auto path = folder_.path() / "report.json";
  arguments.insert(arguments.begin() + 1, {"--report", "json=" + path.string()});
  const auto seen = guardfuzz(arguments);
  if (seen.ending != Observation::Ending::exited || seen.code > 1) {
    throw Error("guardfuzz {} ended with {}: {}", shell_join(arguments), seen.code, seen.err);
  }
  return Json::parse(read_file(path));
}

}  // namespace guardfuzz::testing
