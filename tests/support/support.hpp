#pragma once

#include <vector>

#include "oracle/json.hpp"
#include "targets/files.hpp"
#include "targets/process/process.hpp"

namespace guardfuzz::testing {

fs::path source_path(const fs::path& relative);  // in the source tree
fs::path built_program(const std::string& name);
fs::path node_program();  // the one on the PATH
// Under the folder that scripts/peers fills: "tools/bin/uv", "node_modules/...". Throws if it is missing.
fs::path peer_path(const fs::path& relative);

std::vector<Json> read_json_lines(const fs::path& path);

// A scratch home and a project in it, so that no test sees this machine's settings.
class Workspace {
 public:
  Workspace();

  [[nodiscard]] fs::path home() const { return folder_.path() / "home"; }
  [[nodiscard]] fs::path project() const { return home() / "project"; }

  // Writes a file relative to the project, executable if it starts with "#!", and returns its path.
  fs::path write(const fs::path& relative,
                 std::string_view content) const;  // NOLINT(modernize-use-nodiscard)

  // Runs in the project with only `environment`.
  [[nodiscard]] Observation run(const Strings& argv, std::string_view input = {}) const;
  [[nodiscard]] Observation guardfuzz(Strings arguments) const;
  // Runs guardfuzz and returns its JSON report. Throws unless it exits with 0 or 1.
  [[nodiscard]] Json report(Strings arguments) const;

  Environment environment;

 private:
  TemporaryFolder folder_;
};

}  // namespace guardfuzz::testing
