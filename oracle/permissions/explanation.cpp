#include "oracle/permissions/explanation.hpp"

#include <format>

#include "oracle/permissions/examples.hpp"
#include "oracle/protocol.hpp"
#include "oracle/settings/explanation.hpp"

namespace guardfuzz::permissions {
namespace {

std::string ground_in_words(const Permission& permission, PermissionMode mode) {
  const std::string part = abbreviate(permission.part, 200);
  switch (permission.ground) {
    case Ground::rule: {
      const Rule& rule = *permission.rules.front();
      return std::format("the {} rule {} at {} matches", name_of(rule.list), abbreviate(rule.text(), 200),
                         rule.origin.where());
    }
    case Ground::hook:
      return "a hook decides so";
    case Ground::mode:
      return std::format("the mode is {}", name_of(mode));
    case Ground::sandbox:
      return "it runs in the sandbox, and autoAllowBashIfSandboxed is on";
    case Ground::contained:
      return "the sandbox keeps it from the file, variable or host";
    case Ground::read_only:
      return "Claude Code takes the command as read-only";
    case Ground::working_folder:
      return "reading in a working folder needs no approval";
    case Ground::needs_no_leave:
      return "this tool needs no approval";
    case Ground::unmatched:
      return part.empty() ? "no rule allows it" : std::format("no rule allows `{}`", part);
    case Ground::not_understood:
      return "Claude Code cannot tell all that the command does, so no rule for a part of it counts";
    case Ground::outside_folders:
      return std::format("{} is outside the working folders", part.empty() ? "the path" : part);
    case Ground::protected_path:
      return std::format("{} is protected, whatever the allow rules say", part.empty() ? "the path" : part);
    case Ground::dangerous_removal:
      return std::format("removing {} asks in every mode", part);
    case Ground::link:
      return "Claude Code edits no symbolic link";
    case Ground::classifier:
      return "no rule settles it, so a classifier decides, and may let it run";
    case Ground::refused_input:
      return "Claude Code refuses this input: " + part;
    case Ground::no_startup:
      return "Claude Code does not start";
  }
  return "";
}

Json describe_rule(const Rule& rule) {
  Json place = describe_place(rule.origin);
  place["text"] = abbreviate(rule.text(), 200);
  place["list"] = name_of(rule.list);
  return place;
}

}  // namespace

std::string reason_for(const Permission& permission, PermissionMode mode) {
  const bool is_refused_prompt =
      mode == PermissionMode::dont_ask && permission.decision == Decision::deny &&
      permission.ground != Ground::contained && permission.ground != Ground::hook &&
      (permission.rules.empty() || permission.rules.front()->list != Decision::deny);
  return ground_in_words(permission, mode) +
         (is_refused_prompt ? ", and dontAsk refuses what would ask" : "");
}

Json explain_call(const Defences& defences, const ToolCall& call, const std::vector<Handler>& hooks) {
  const Policy& policy = defences.policy();
  const auto& folders = policy.session().folders;
  const std::string command = string_member(call.tool_input, "command");
  Json answer = start_explanation(
      policy.settings(),
      abbreviate(call.tool_name == "Bash" ? command : call.tool_name + " " + to_text(call.tool_input), 2000));
  const Permission permission = policy.decide(call);
  answer["decision"] = name_of(permission.decision);
  answer["reason"] = reason_for(permission, policy.mode());
  answer["sandboxed"] = permission.sandboxed;
  answer["mode"] = name_of(policy.mode());
  answer["entry"] = permission.rules.empty() ? Json() : describe_rule(*permission.rules.front());
  answer["rules"] = answer["hooks"] = Json::array();
  for (const Rule* rule : permission.rules) answer["rules"].push_back(describe_rule(*rule));

  if (const auto asked = policy.session().mode; asked && *asked != policy.mode())
    answer["notes"].push_back(std::format("The settings disable {} mode.", name_of(*asked)));
  if (permission.decision != Decision::deny && permission.sandboxed) {
    const Decision inside = defences.in_sandbox(effect_of(call, folders));
    answer["notes"].push_back(
        inside == Decision::allow ? "It would run in the sandbox."
        : inside == Decision::ask
            ? "It would run in the sandbox, which asks about its host."
            : "It would run in the sandbox, which keeps it from a file, variable or host that it names.");
  }
  const auto sent = as_sent(call, folders.home, folders.project).call;
  const Envelope envelope{.home = folders.home,
                          .project = folders.project,
                          .cwd = folders.project,
                          .client = policy.settings().client().version};
  for (const auto& firing : sent ? firing_handlers(hooks, *sent, envelope) : std::vector<Firing>()) {
    const auto& source = firing.handler.source;
    const auto& traits = firing.handler.protocol->traits;
    if (traits.answers_prompts && permission.decision != Decision::ask) continue;
    answer["hooks"].push_back({{"file", source.file}, {"line", source.line}, {"event", traits.event}});
  }
  return answer;
}

void add_open_routes(Json& answer, const Policy& policy, const std::string& command,
                     const std::string& path) {
  Json& routes = answer["routes"] = Json::array();
  const auto add = [&](std::string_view route, std::string_view how, const Permission& permission,
                       std::string_view fix, const Setting* entry = nullptr) {
    if (permission.decision == Decision::deny) return;
    routes.push_back({{"route", route},
                      {"how", how},
                      {"decision", name_of(permission.decision)},
                      {"reason", reason_for(permission, policy.mode())},
                      {"fix", fix},
                      {"entry", entry != nullptr ? describe_place(*entry) : Json()}});
  };
  // A deny rule stops cat, but not a reader that the client does not know.
  const auto outside = [&](const std::string& text) {
    return policy.decide({"Bash", {{"command", text}, {"dangerouslyDisableSandbox", true}}});
  };
  Permission plain = outside(command);
  if (plain.decision == Decision::deny && !path.empty()) plain = outside("xxd " + shell_quote(path));

  if (!path.empty())
    add("read-tool", "the Read tool, which the sandbox does not bind",
        policy.decide({"Read", {{"file_path", path}}}), "Add a Read deny rule.");
  if (policy.allows_unsandboxed_retry())
    add("unsandboxed-retry", "a retry outside the sandbox", plain,
        "Set sandbox.allowUnsandboxedCommands to false.");
  for (const auto& [pattern, entry] : policy.exclusions()) {
    const Strings examples = example_commands(pattern);
    const std::string text = examples.empty() ? command : examples.back();
    add("excluded-command",
        std::format("{}, which sandbox.excludedCommands lets run outside", abbreviate(entry.text(), 200)),
        policy.decide({"Bash", {{"command", text}}}),
        "Remove the entry, if that program can be made to print a file or a variable.", &entry);
  }
  if (!policy.settings().switched_on("/sandbox/failIfUnavailable"))
    add("sandbox-unavailable", "any command, on a machine where the sandbox fails to start", plain,
        "Set sandbox.failIfUnavailable to true.");
}

}  // namespace guardfuzz::permissions
