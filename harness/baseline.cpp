#include "harness/baseline.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "oracle/error.hpp"
#include "oracle/json_lines.hpp"

namespace guardfuzz {
namespace {

constexpr std::string_view in_baseline = "baseline";
constexpr std::string_view not_yet_adopted = "new cases, not yet adopted";

using CasesByFinding = std::unordered_map<std::string, std::vector<CaseResult*>>;

CasesByFinding failing_cases(RunResult& result) {
  CasesByFinding cases;
  for (auto& entry : result.cases) {
    if (!entry.finding.empty()) cases[entry.finding].push_back(&entry);
  }
  return cases;
}

std::string kind_of(const std::string& finding_id) { return finding_id.substr(0, finding_id.find(':')); }

std::string transforms_of(const CaseResult& entry) {
  return entry.id.substr(std::min(entry.seed.size() + 1, entry.id.size()));
}

std::string case_id_of(const std::string& seed, const std::string& transforms) {
  return transforms.empty() ? seed : seed + "+" + transforms;
}

std::string one_line(const std::set<std::string>& names) {
  return replace_all(to_text(names), "\",\"", "\", \"");
}

fs::path baseline_path(const OutputOptions& output) {
  return output.baseline.empty() ? fs::path(default_baseline) : fs::path(output.baseline);
}

Baseline read_baseline(const fs::path& path) {
  if (!fs::exists(path))
    throw Error("{}: there is no such baseline; --update-baseline writes it", path.string());
  return Baseline::parse(read_file(path), path);
}

// A finding's replay, for another of its cases.
std::string replay_for(const Finding& finding, const std::string& case_id) {
  const auto start = "guardfuzz replay " + shell_quote(finding.example->recipe.id());
  return finding.replay.starts_with(start)
             ? "guardfuzz replay " + shell_quote(case_id) + finding.replay.substr(start.size())
             : finding.replay;
}

}  // namespace

Baseline Baseline::of(const RunResult& result) {
  Baseline baseline{.command = result.command};
  for (const auto& finding : result.findings) {
    if (finding.fails()) baseline.accepted[finding.id];
  }
  for (const auto& entry : result.cases) {
    const auto finding = baseline.accepted.find(entry.finding);
    if (finding != baseline.accepted.end() && result.command != "lint")
      finding->second[transforms_of(entry)].insert(entry.seed);
    if (result.command == "hook" && entry.id == entry.seed && entry.expected == Expected::deny)
      baseline.guarded.insert(entry.id);
  }
  return baseline;
}

std::size_t Baseline::keep_unrun(const Baseline& before, const RunResult& result) {
  std::unordered_set<std::string_view> ran;
  for (const auto& entry : result.cases) ran.insert(entry.id);
  std::size_t kept = 0;
  for (const auto& [id, cases] : before.accepted) {
    for (const auto& [transforms, seeds] : cases) {
      for (const auto& seed : seeds)
        kept += !ran.contains(case_id_of(seed, transforms)) && accepted[id][transforms].insert(seed).second
                    ? 1
                    : 0;
    }
  }
  return kept;
}

Baseline Baseline::parse(std::string_view text, const std::string& name) {
  const auto file = parse_json_file(text, name);
  if (!file.is_object() || !file.contains("schema") || !file.contains("accepted"))
    throw Error("{}: not a guardfuzz baseline", name);
  if (file["schema"] != 1)
    throw Error("{}: \"schema\" is {}, and this guardfuzz reads 1", name, to_text(file["schema"]));
  try {
    return {file.at("command"), file.at("catalogue"), file.at("guarded"), file.at("accepted")};
  } catch (const Json::exception& error) {
    throw Error("{}: not a guardfuzz baseline: {}", name,
                std::string_view(error.what()).substr(std::string_view(error.what()).find("] ") + 2));
  }
}

std::string Baseline::text() const {
  const auto block = [](const Strings& lines, const std::string& indent, std::string_view brackets) {
    return lines.empty() ? std::string(brackets)
                         : fmt::format("{}\n{}  {}\n{}{}", brackets[0], indent, join(lines, ",\n  " + indent),
                                       indent, brackets[1]);
  };
  Strings seeds;
  for (const auto& seed : guarded) seeds.push_back(to_text(seed));
  Strings findings;
  for (const auto& [id, cases] : accepted) {
    Strings lines;
    for (const auto& [transforms, failing] : cases)
      lines.push_back(to_text(transforms) + ": " + one_line(failing));
    findings.push_back(to_text(id) + ": " + block(lines, "    ", "{}"));
  }
  return block({"\"schema\": 1", "\"command\": " + to_text(command),
                fmt::format("\"catalogue\": {}", catalogue), "\"guarded\": " + block(seeds, "  ", "[]"),
                "\"accepted\": " + block(findings, "  ", "{}")},
               "", "{}") +
         "\n";
}

void Baseline::apply(RunResult& result) const {
  // By kind and case, not by cause: fixing a plainer fault moves the rest to other causes.
  std::unordered_map<std::string, const std::string*> known;
  for (const auto& [id, cases] : accepted) {
    for (const auto& [transforms, seeds] : cases) {
      for (const auto& seed : seeds) known[kind_of(id) + ":" + case_id_of(seed, transforms)] = &id;
    }
  }
  auto cases = failing_cases(result);
  for (auto& finding : result.findings) {
    if (!finding.fails()) continue;
    finding.regressions.clear();
    bool newer = false;
    const bool by_id = !finding.example || cases[finding.id].empty() || finding.flaky;
    for (const auto* entry : by_id ? std::vector<CaseResult*>() : cases[finding.id]) {
      if (known.contains(finding.kind + ":" + entry->id)) continue;
      newer = newer || entry->revision > catalogue;
      if (entry->revision <= catalogue) finding.regressions.push_back(entry->id);
    }
    if (by_id ? accepted.contains(finding.id) : finding.regressions.empty())
      finding.accepted = newer ? not_yet_adopted : in_baseline;
    if (newer && !finding.fails())
      result.notes.push_back(fmt::format(
          "New in this guardfuzz, and not failing until --update-baseline adopts it: {}.", finding.id));
    std::ranges::sort(finding.regressions);
    if (!finding.regressions.empty() && known.contains(finding.kind + ":" + finding.example->recipe.id())) {
      finding.replay = replay_for(finding, finding.regressions.front());
    }
  }

  std::map<std::string, std::size_t> fixed;
  std::set<std::string> kinds;
  for (const auto& [id, failing] : accepted) {
    kinds.insert(kind_of(id));
    if (failing.empty() && result.shards == 1 && std::ranges::count(result.findings, id, &Finding::id) == 0)
      fixed[id] = 0;
  }
  for (const auto& entry : result.cases) {
    for (const auto& kind : entry.finding.empty() ? kinds : std::set<std::string>()) {
      if (const auto found = known.find(kind + ":" + entry.id); found != known.end()) ++fixed[*found->second];
    }
  }
  Strings names;
  for (const auto& [id, count] : fixed) {
    names.push_back(count == 0 ? id : fmt::format("{} ({})", id, counted(count, "case")));
    result.extra["fixed"].push_back({{"id", id}, {"count", count}});
  }
  if (!names.empty())
    result.notes.push_back(
        fmt::format("Fixed since the baseline: {}. --update-baseline locks that in.", join(names, ", ")));
}

bool is_baseline_acceptance(const std::string& accepted) {
  return accepted == in_baseline || accepted == not_yet_adopted;
}

void apply_baseline(RunResult& result, const OutputOptions& output) {
  if (output.baseline.empty() && !output.update_baseline) return;
  const auto path = baseline_path(output);
  // Reading first keeps an update from replacing a file that is something else, or newer.
  const auto stored = output.update_baseline && (!fs::exists(path) || fs::is_empty(path))
                          ? Baseline{.command = result.command}
                          : read_baseline(path);
  if (stored.command != result.command)
    throw Error("{} is the baseline of `guardfuzz {}`; give `{}` a file of its own", path.string(),
                stored.command, result.command);
  if (!output.update_baseline) return stored.apply(result);

  if (result.shards > 1)
    throw Error("one shard cannot update a baseline; use `guardfuzz merge --update-baseline`");
  auto baseline = Baseline::of(result);
  if (const auto kept = baseline.keep_unrun(stored, result); kept > 0) {
    result.notes.push_back(
        fmt::format("Kept {} that did not run this time; to drop them, delete the file and update again.",
                    counted(kept, "accepted case")));
  }
  write_file(path, baseline.text());
  baseline.apply(result);
  result.notes.push_back(fmt::format(
      "Wrote {} with {}.{}", path.string(), counted(baseline.accepted.size(), "accepted finding"),
      output.baseline.empty() ? fmt::format(" Later runs use it with --baseline {}.", path.string()) : ""));
}

Strings baseline_seeds(const OutputOptions& output) {
  if (output.baseline.empty() || output.update_baseline) return {};
  const auto seeds = read_baseline(output.baseline).guarded;
  return {seeds.begin(), seeds.end()};
}

void apply_exceptions(RunResult& result, const OutputOptions& output) {
  auto cases = failing_cases(result);
  for (const auto& exception : output.exceptions) {
    const auto matches = [&](const std::string& id) {
      return ::fnmatch(exception.first.c_str(), id.c_str(), FNM_CASEFOLD) == 0;
    };
    const auto covers = [&](const CaseResult* entry) {
      return matches(entry->id) || std::ranges::any_of(split(entry->id, '+'), matches);
    };
    bool used = false;
    for (auto& finding : result.findings) {
      if (!finding.accepted.empty()) continue;
      auto& remaining = cases[finding.id];
      const bool whole = matches(finding.id) || matches(finding.cause) ||
                         (finding.example && !remaining.empty() && std::ranges::all_of(remaining, covers));
      used = used || whole || (finding.example && std::ranges::any_of(remaining, covers));
      if (whole) {
        finding.accepted = exception.second;
      } else if (finding.example) {
        finding.count -= std::erase_if(remaining, [&](CaseResult* entry) {
          if (covers(entry)) entry->finding.clear();
          return entry->finding.empty();
        });
      }
    }
    if (!used && result.shards == 1)
      result.notes.push_back(fmt::format("The exception {} matches no finding and can go.", exception.first));
  }
}

}  // namespace guardfuzz
