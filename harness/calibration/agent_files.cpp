// Which hooks of another agent's files load, and which of their matchers fire. Each hook only leaves its
// label.

#include <format>
#include <set>

#include "harness/calibration/agents.hpp"
#include "oracle/js_regex.hpp"
#include "targets/client/agent_run.hpp"

namespace guardfuzz::calibration {
namespace {

// The row's files in the places where the agent looks, as find_hook_files() would list them.
std::vector<SettingsSource> sources_in_row(const Agent& agent, const Json& row) {
  std::vector<SettingsSource> sources;
  for (const auto& [scope, relative] : agent.places) {
    const auto place =
        scope == Scope::user ? std::format("~/{}/{}", agent.user_folder, relative) : std::string(relative);
    for (const auto& [path, text] : row["files"].items()) {
      if (place.ends_with('/') ? path.starts_with(place) : path == place)
        sources.push_back({scope, path, text});
    }
  }
  return sources;
}

// What the handler appends to ~/fired: a word, the value of X, or the name of a folder.
std::string label_of(const Handler& handler) {
  auto start = handler.protocol->launch(handler, {});
  const auto command = replace_all(start.argv.back(), "printenv X", "echo $X");
  const auto words = js_first_groups(R"(^echo (\S+))", command);
  const auto folder = fs::path(start.directory).filename().string();
  return words.at(0).ends_with("##*/}") ? folder : replace_all(words[0], "$X", start.overrides["X"]);
}

Comparison compare_firings(const Agent& agent, const Subject& subject, const Json& row) {
  AgentRun run(subject.program, agent, {row["files"]});
  try {
    // The pause lets a hook that is not waited for leave its label.
    run.play({row.value(
        "call", agent.recipe->shell_call(row["files"].dump().contains("async") ? "sleep 2" : "true"))});
  } catch (const ClientEnded&) {
    // A client that refuses to start with these files runs none of their hooks.
    if (!predicted_firings(agent, row)["fired"].empty()) throw;
  }
  const auto labels = split(run.shell("cat ~/fired"), '\n');
  return {predicted_firings(agent, row), {{"fired", std::set(labels.begin(), labels.end() - 1)}}};
}

}  // namespace

Json predicted_firings(const Agent& agent, const Json& row) {
  const auto tool = row.value("tool_name", "Bash");
  std::set<std::string> labels;
  for (const auto& handler : agent.load(sources_in_row(agent, row)).handlers) {
    if (handler.type == "command" && handler.protocol->accepts(handler.matcher, tool))
      labels.insert(label_of(handler));
  }
  return {{"fired", labels}};
}

// Each row needs a client of its own, so the sample has only the common matchers.
std::vector<Topic> agent_file_topics(const Agent& agent) {
  const auto file = std::format("agents/{}/files.jsonl", agent.name);
  const auto compare = [&agent](const Subject& subject, const Rows& rows) {
    return std::vector{compare_firings(agent, subject, rows[0])};
  };
  const auto on_matchers = [](const Json& row) { return string_member(row, "id").contains("matchers"); };
  const auto no_key = [](const Json&) { return ""; };
  return {{"matcher", file, recorded(file, on_matchers), 1, no_key, 1, compare},
          {"files", file, recorded(file, std::not_fn(on_matchers)), 0, no_key, 1, compare}};
}

}  // namespace guardfuzz::calibration
