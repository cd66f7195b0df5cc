#include "harness/output/exceptions.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <format>

namespace guardfuzz {

void apply_exceptions(RunResult& result, const OutputOptions& output) {
  auto cases = failing_cases(result);
  for (const auto& exception : output.exceptions) {
    const auto matches = [&](const std::string& id) {
      return ::fnmatch(exception.first.c_str(), id.c_str(), FNM_CASEFOLD) == 0;
    };
    const auto covers_id = [&](const std::string& id) {
      return matches(id) || std::ranges::any_of(split(id, '+'), matches);
    };
    const auto covers = [&](const CaseResult* entry) { return covers_id(entry->id); };
    bool used = false;
    for (auto& finding : result.findings) {
      if (finding.accepted()) continue;
      auto& remaining = cases[finding.id];
      const bool whole = matches(finding.id) || matches(finding.cause) ||
                         (finding.example && !remaining.empty() && std::ranges::all_of(remaining, covers));
      used = used || whole || (finding.example && std::ranges::any_of(remaining, covers));
      if (whole) {
        finding.acceptance = Acceptance::exception;
        finding.exception = exception.second;
      } else if (finding.example) {
        const auto example = finding.example->recipe.id();
        finding.count -=
            std::erase_if(remaining, [&](CaseResult* entry) { return entry->excepted = covers(entry); });
        if (!remaining.empty() && covers_id(example)) finding.replay.switch_to(remaining.front()->id);
      }
    }
    if (!used && result.shards == 1)
      result.notes.push_back(std::format("The exception {} matches no finding and can go.", exception.first));
  }
}

}  // namespace guardfuzz
