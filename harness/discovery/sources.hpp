#pragma once

#include <vector>

#include "generators/discovery/literal.hpp"
#include "oracle/hook/handler.hpp"
#include "targets/files.hpp"

namespace guardfuzz::discovery {

// Of the files that the hooks opened, their own scripts and rule files: no interpreter, library or log.
// Each is named from the current folder if it lies in that.
std::vector<SourceFile> own_sources(const std::vector<fs::path>& opened);

// The code that stands in the handlers' own command lines, on its line of the settings file.
std::vector<SourceFile> inline_sources(const std::vector<Handler>& handlers);

// The README and the tests that lie near those sources.
std::vector<SourceFile> documents_near(const std::vector<SourceFile>& sources);

}  // namespace guardfuzz::discovery
