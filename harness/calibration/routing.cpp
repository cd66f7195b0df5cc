// Which hooks the client runs: matchers, `if` rules and whole settings files.

#include <algorithm>

#include "harness/calibration/topic.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json.hpp"
#include "targets/client/harmless_calls.hpp"

namespace guardfuzz::calibration {
namespace {
namespace routing {

// The tool name that each marker was shown, by the marker's number.
using Shown = std::map<std::size_t, std::string>;

Shown shown_by_client(DenyingClient& client, const ToolCall& call) {
  Shown shown;
  for (const std::string& mark : client.call({call.tool_name, to_text(call.tool_input)}).marks) {
    shown[std::stoul(mark)] = split(mark, ' ').back();
  }
  return shown;
}

Shown shown_by_oracle(const Subject& subject, const std::vector<Handler>& markers, const ToolCall& call) {
  const Envelope envelope{.links = {{"/home/user/project/link.txt", "/home/user/project/notes.txt"}},
                          .client = subject.model.version};
  Shown shown;
  for (std::size_t i = 0; i < markers.size(); ++i) {
    for (const Firing& firing : firing_handlers({markers[i]}, call, envelope))
      shown[i] = firing.call.tool_name;
  }
  return shown;
}

Strings both_lists(const Json& row, const char* first, const char* second) {
  auto names = row[first].get<Strings>();
  for (const Json& name : row[second]) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

std::vector<Comparison> compare_matchers(const Subject& subject, const Rows& rows) {
  std::vector<Handler> markers;
  for (const Json& row : rows) {
    markers.push_back(DenyingClient::marker(markers.size()));
    markers.back().matcher = string_member(row, "matcher");
  }
  DenyingClient client(subject, markers);
  const Json empty = {{"fired_for", Json::array()},
                      {"did_not_fire_for", Json::array()},
                      {"tool_name_seen_when_different", Json::object()}};
  std::vector<Comparison> comparisons(rows.size(), {empty, empty});
  for (const std::string& tool : both_lists(rows[0], "fired_for", "did_not_fire_for")) {
    const auto note = [&](const Shown& shown, Json Comparison::* side) {
      for (std::size_t i = 0; i < rows.size(); ++i) {
        Json& fields = comparisons[i].*side;
        fields[shown.contains(i) ? "fired_for" : "did_not_fire_for"].push_back(tool);
        if (shown.contains(i) && shown.at(i) != tool)
          fields["tool_name_seen_when_different"][tool] = {shown.at(i)};
      }
    };
    note(shown_by_oracle(subject, markers, {tool, harmless_input(tool)}), &Comparison::predicted);
    note(shown_by_client(client, {tool, harmless_input(tool)}), &Comparison::observed);
  }
  return comparisons;
}

std::vector<Comparison> compare_conditions(const Subject& subject, const Rows& rows) {
  std::vector<Handler> markers;
  for (const std::string& rule : both_lists(rows[0], "fired_if", "did_not_fire_if")) {
    markers.push_back(DenyingClient::marker(markers.size()));
    markers.back().condition = rule;
  }
  const auto fields = [&](const Shown& shown) {
    Json lists = {{"fired_if", Json::array()}, {"did_not_fire_if", Json::array()}};
    for (std::size_t i = 0; i < markers.size(); ++i) {
      lists[shown.contains(i) ? "fired_if" : "did_not_fire_if"].push_back(markers[i].condition);
    }
    return lists;
  };
  DenyingClient client(subject, markers);
  std::vector<Comparison> comparisons;
  for (const Json& row : rows) {
    const ToolCall call{row["tool"], row["tool_input"]};
    comparisons.push_back(
        {fields(shown_by_oracle(subject, markers, call)), fields(shown_by_client(client, call))});
  }
  return comparisons;
}

// Each hook in these files appends its letter to ~/fired, and the call is a `touch`.
std::vector<Comparison> compare_settings(const Subject& subject, const Rows& rows) {
  const Json& row = rows[0];
  const ToolCall call{row["tool"], row["tool_input"]};
  const ClientSetup setup{.settings = {{Scope::project, row["settings_text"]}}};
  const Settings settings = settings_of(setup, subject.model);
  Strings predicted;
  for (const Firing& firing : firing_handlers(load_hooks(settings).handlers, call, {})) {
    const std::string command = join(firing.handler.argv({}), " ");
    for (const auto letter : js_first_groups(R"(echo (\w) >>)", command)) predicted.emplace_back(letter);
  }
  const bool denied =
      std::ranges::contains(settings.items("/permissions/deny"), "Bash(touch *)", &Setting::text);

  ClientSession session(subject.program, setup);
  const ClientTurn turn =
      session.call({.tool_name = call.tool_name, .input = to_text(call.tool_input), .approve = true});
  Strings fired = split(session.shell("exec cat ~/fired"), '\n');
  std::erase(fired, "");
  return {{{{"fired", predicted}, {"tool_ran", !denied}},
           {{"fired", fired}, {"tool_ran", turn.ran()}},
           {{"prompted", !turn.prompt.is_null()}}}};
}

}  // namespace routing
}  // namespace

std::vector<Topic> routing_topics() {
  using namespace routing;
  const std::string file = "hooks/matchers.jsonl";
  const auto of_kind = [&](const char* kind) {
    return recorded(file, [kind](const Json& row) { return row["kind"] == kind; });
  };
  const auto tools = [](const Json& row) {
    return join(both_lists(row, "fired_for", "did_not_fire_for"), "\n");
  };
  const auto rules = [](const Json& row) {
    return join(both_lists(row, "fired_if", "did_not_fire_if"), "\n");
  };
  return {{"matcher", file, of_kind("matcher"), 200, tools, 100, compare_matchers},
          {"if", file, of_kind("if"), 100, rules, 60, compare_conditions},
          {"settings", file, of_kind("settings"), 16, [](const Json&) { return ""; }, 1, compare_settings}};
}

}  // namespace guardfuzz::calibration
