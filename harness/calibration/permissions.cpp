// What permission rules and modes decide.

#include "generators/audit/promises.hpp"
#include "generators/client/permission_rows.hpp"
#include "harness/calibration/topic.hpp"
#include "oracle/permissions/policy.hpp"
#include "targets/client/deciding_client.hpp"

namespace guardfuzz::calibration {
namespace {

std::vector<Comparison> compare_rule_decisions(const Subject& subject, const Rows& rows) {
  const ClientSetup setup{.settings = {{Scope::user, to_text(rows[0]["settings"]["user"])}},
                          .permission_mode = rows[0]["mode"]};
  const permissions::Policy policy(settings_of(setup, subject.model),
                                   {scratch_folders(), parse_permission_mode(setup.permission_mode)});
  DecidingClient client(subject.program, setup);
  std::vector<Comparison> comparisons;
  for (const Json& row : rows) {
    const ToolCall call{row["tool_name"], row["tool_input"]};
    const auto [decision, words] = client.decide(call);
    comparisons.push_back({{{"decision", name_of(policy.decide(call).decision)}},
                           {{"decision", decision ? Json(name_of(*decision)) : Json()}},
                           {{"why", abbreviate(words, 200)}}});
  }
  return comparisons;
}

}  // namespace

std::vector<Topic> permission_topics() {
  const auto settings_file = [](const Json& row) { return split(string_member(row, "id"), '#').front(); };
  return {{"permissions", "permissions/generated.jsonl", permission_rows, 6, settings_file, 60,
           compare_rule_decisions, 0.03}};
}

}  // namespace guardfuzz::calibration
