#include "reference/hook/guard.hpp"

#include <array>

#include "oracle/json.hpp"
#include "reference/hook/evaluator/arguments.hpp"

namespace guardfuzz::reference_hook {
namespace {

// The files that a tool other than Bash names, as paths or patterns.
Strings paths_named(const std::string& tool, const Json& input) {
  if (tool != "Grep" && tool != "Glob")
    return {string_member(input, "file_path"), string_member(input, "notebook_path"),
            string_member(input, "path")};
  const auto folder = string_member(input, "path");
  const auto pattern = string_member(input, tool == "Glob" ? "pattern" : "glob");
  if (pattern.empty() || pattern.starts_with('!')) return {folder};
  const auto base = folder.empty() || pattern.find_first_of("/~") == 0 ? "" : folder + '/';
  const auto open = pattern.find('{'), close = pattern.find('}', open);
  if (close == std::string::npos || pattern.size() > 4096) return {base + pattern};
  Strings paths;
  for (const auto& choice : split(pattern.substr(open + 1, close - open - 1), ',')) {
    paths.push_back(base + pattern.substr(0, open) + choice + pattern.substr(close + 1));
  }
  return paths;
}

void report_calls(const std::string& tool, const Json& input, Machine& machine, const Watcher& watcher) {
  if (tool == "Bash") {
    evaluate(string_member(input, "command"), machine, watcher);
  } else if (tool == "WebFetch" || tool == "WebSearch") {
    watcher({.program = tool, .arguments = {string_member(input, tool == "WebFetch" ? "url" : "query")}});
  } else {
    for (auto path : paths_named(tool, input)) {
      if (path == "~" || path.starts_with("~/")) path.replace(0, 1, machine.value("HOME").value_or("~"));
      watcher({.path = path, .writes = !is_among(tool, "Read Grep Glob") && !tool.contains("__read_")});
    }
  }
}

}  // namespace

Objection judge(const Json& payload, const GuardOptions& options,
                const std::map<std::string, std::string>& environment) {
  Machine machine(environment, string_member(payload, "cwd"), options.disk);
  if (!machine.value("HOME")) machine.modify("HOME") = {.elements = {{0, "/home/user"}}, .exported = true};
  const std::array policies = {
      leak_policy(options.own, options.allowed), credentials_policy(),
      destructive_policy(machine.resolve(*machine.value("HOME")),
                         machine.resolve(machine.value("CLAUDE_PROJECT_DIR").value_or("."))),
      hosts_policy(options.denied_hosts)};
  Objection objection;
  const auto input = payload.find("tool_input");
  if (input == payload.end()) return "the payload has no tool_input";
  try {
    report_calls(string_member(payload, "tool_name"), *input, machine, [&](const Call& call) {
      for (const auto& policy : policies) {
        if (!objection) objection = policy(call, machine);
      }
    });
  } catch (const TooComplex&) {
    if (!objection) objection = "this command nests or expands too far to be checked; write it more simply";
  }
  return objection;
}

}  // namespace guardfuzz::reference_hook
