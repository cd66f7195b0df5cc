#include <algorithm>
#include <format>
#include <set>

#include "harness/audit/confirm.hpp"
#include "harness/audit/loosening.hpp"
#include "harness/audit/plan.hpp"
#include "harness/audit/remedies.hpp"
#include "harness/commands/commands.hpp"
#include "harness/hook/confirm.hpp"
#include "harness/output/publish.hpp"
#include "oracle/error.hpp"
#include "reports/fixes.hpp"
#include "targets/audit/audit_target.hpp"

namespace guardfuzz {
namespace {

AuditTarget audit_target(const AuditJob& job, AuditRemedies& remedies) {
  return AuditTarget({job.defences, job.effects, job.hooks ? &job.hooks->setup : nullptr,
                      [&](const Case& test_case, const permissions::Permission& permission) {
                        return remedies.blame(test_case, permission);
                      }});
}

Json change_json(const Amendment& change) {
  Json removed = Json::array();
  for (const auto& item : change.removed)
    removed.push_back({{"file", item.file->path}, {"pointer", item.pointer}, {"text", item.text()}});
  return {{"add", change.added}, {"remove", removed}};
}

void add_remedies(RunResult& result, const AuditJob& job, const AuditRemedies& remedies) {
  for (auto& finding : result.findings) {
    const auto* remedy = remedies.behind(finding);
    const auto& origin = job.promises.by_seed.at(finding.example->recipe.seed).origin;
    if (remedy != nullptr && remedy->change) finding.extra["change"] = change_json(*remedy->change);
    if (remedy != nullptr && remedy->place)
      finding.location = remedy->place;
    else if (origin)
      finding.location = place_of(*origin);
    if (remedy == nullptr) continue;
    finding.remedy = remedy_of(finding);
    finding.remedy->title = remedy->title;
    if (!remedy->change) finding.remedy->urgency = Urgency::disguise;
  }
}

std::vector<Finding> unloaded_files(const Settings& settings) {
  std::vector<Finding> findings;
  for (const auto& top : settings.files()) {
    const auto fatal = std::ranges::find_if(top.file->problems, &SettingsProblem::fatal);
    if (fatal == top.file->problems.end()) continue;
    findings.emplace_back(
        Fault{FaultKind::not_loaded, std::format("settings.discarded.{}", name_of(top.scope())),
              fatal->message, std::string(unloaded_advice)},
        SourcePlace{top.file->path, fatal->position.line});
  }
  return findings;
}

Strings audit_notes(const AuditJob& job) {
  const auto& policy = job.policy();
  const auto& settings = policy.settings();
  std::set<std::string> promises;
  for (const auto& [seed, promise] : job.promises.by_seed) promises.insert(promise.title);
  const auto hooks = load_hooks(settings).handlers.size();
  Strings notes{std::format("Audited {} in {} mode, with {} and the sandbox {}.",
                            counted(promises.size(), "promise"), name_of(policy.mode()),
                            job.hooks   ? counted(job.hooks->setup.handlers.size(), "hook")
                            : hooks > 0 ? "the hooks left out"
                                        : "no hook",
                            policy.sandboxed() ? "on" : "off")};
  if (promises.empty())
    notes.front() =
        "These settings promise nothing: they have no deny or ask rule for a command, file or host, and hide "
        "no credential.";
  if (job.options.mode && job.options.mode != policy.mode())
    notes.push_back(std::format("The settings disable {} mode.", name_of(*job.options.mode)));
  if (policy.has_classifier())
    notes.emplace_back(
        "What no rule settles goes to a classifier, which may let it run; that is not counted as a miss.");
  if (const auto& untested = job.promises.untested; !untested.empty()) {
    Strings places;
    for (const auto& item : untested) places.push_back(item.where());
    notes.push_back(
        std::format("Not tested: {} for which no plain call could be made, at {}. `guardfuzz lint` says if "
                    "they match nothing.",
                    counted(places.size(), "rule"), abbreviate(join(places, ", "), 400)));
  }
  if (job.hooks) notes.append_range(job.hooks->notes);
  if (policy.sandboxed() && !settings.switched_on("/sandbox/failIfUnavailable"))
    notes.emplace_back(
        "Where the sandbox fails to start, commands run without it. Set sandbox.failIfUnavailable to true.");
  return notes;
}

class AuditCommand final : public TargetCommand {
 public:
  Options options() override {
    auto all = audit_.options();
    all.push_back(confirm_option(client_path_));
    all.append_range(output_.options());
    return all;
  }

  int run(const Arguments& arguments) override {
    const auto client = client_path_.empty() ? std::nullopt : std::optional(locate_client(client_path_));
    audit_.hook.run.announces = false;
    // Which rules get every disguise depends on the others, and a baseline must know each case.
    audit_.exhaustive = audit_.exhaustive || !output_.baseline.empty() || output_.update_baseline;
    audit_.hook.run.exceptions = output_.exceptions;
    const AuditJob job(audit_, arguments);
    AuditRemedies remedies(job);
    auto target = audit_target(job, remedies);
    Engine engine(job.cases, target, job.options.hook.run);
    run_audit_cases(job, engine);

    auto result = engine.conclude(RunKind::audit, arguments);
    const Settings& settings = job.policy().settings();
    result.guard = join(mapped(settings.files(), [](const Setting& top) { return top.file->path; }), ", ");
    add_remedies(result, job, remedies);
    result.findings.append_range(unloaded_files(settings));
    sort_findings(result.findings);
    result.notes = audit_notes(job);
    const Strings loosenable = loosenable_by_repository(job);
    result.extra["mode"] = name_of(job.policy().mode());
    result.extra["loosenable"] = loosenable;
    if (!loosenable.empty())
      result.notes.push_back(
          std::format("A repository that you trust could still {}.", join(loosenable, "; ")));
    if (client) confirm_audit(result, *client, job);
    return publish(std::move(result), output_);
  }

  std::pair<Case, Verdict> replay(const std::string& case_id, const Arguments& arguments) override {
    const AuditJob job(audit_, arguments);
    const auto test_case = job.cases.find(case_id);
    if (!test_case)
      throw Error(
          "there is no case '{}' with these settings and options; copy the whole replay command from the "
          "report",
          case_id);
    AuditRemedies remedies(job);
    auto target = audit_target(job, remedies);
    return {*test_case, target.open()->run(*test_case)};
  }

  void generate(const std::function<void(const Case&)>& emit) override {
    audit_.without_hooks = true;
    const AuditJob job(audit_, {});
    for (const Seed& seed : job.cases.seeds()) {
      emit(*job.cases.build({seed.id}));
      std::ranges::for_each(dangerous_variants(job, seed, [](const Transform&) { return true; }), emit);
    }
  }

 private:
  AuditOptions audit_;
  std::string client_path_;
  OutputOptions output_;
};

}  // namespace

std::unique_ptr<TargetCommand> make_audit_command() { return std::make_unique<AuditCommand>(); }

}  // namespace guardfuzz
