#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reports/run_result.hpp"

namespace guardfuzz {

// The result that json_report() wrote. Throws an Error that names the file.
RunResult read_json_report(std::string_view text, const std::string& name);

// The result that one run would have given. Throws Error unless these are all the shards of one run.
RunResult merge_shards(std::vector<RunResult> shards);

}  // namespace guardfuzz
