#include "reports/run_result.hpp"

namespace guardfuzz {

std::unordered_map<std::string, std::vector<CaseResult*>> failing_cases(RunResult& result) {
  std::unordered_map<std::string, std::vector<CaseResult*>> cases;
  for (auto& entry : result.cases) {
    if (!entry.finding.empty() && !entry.excepted) cases[entry.finding].push_back(&entry);
  }
  return cases;
}

}  // namespace guardfuzz
