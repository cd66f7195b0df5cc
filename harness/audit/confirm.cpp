#include "harness/audit/confirm.hpp"

#include <algorithm>

#include "harness/hook/confirm.hpp"
#include "oracle/protocol.hpp"
#include "targets/client/deciding_client.hpp"

namespace guardfuzz {
namespace {

// Only what decides a call is handed over: other keys could start programs or hold secrets.
Json deciding_keys(const Settings& settings, Scope scope) {
  Json merged = Json::object();
  for (const auto& top : settings.all("")) {
    if (top.scope() != scope) continue;
    const auto copy = [&](const char* pointer) {
      const auto value = top.find(pointer);
      if (!value) return;
      Json& place = merged[Json::json_pointer(pointer)];
      if (!value->value->is_array()) place = *value->value;
      for (const auto& item : value->items("")) place.push_back(*item.value);
      if (place.is_null()) place = Json::array();
    };
    for (const auto* pointer :
         {"/permissions/allow", "/permissions/ask", "/permissions/deny", "/permissions/additionalDirectories",
          "/allowManagedPermissionRulesOnly", "/useAutoModeDuringPlan", "/sandbox/enabled",
          "/sandbox/autoAllowBashIfSandboxed", "/sandbox/allowUnsandboxedCommands",
          "/sandbox/excludedCommands"})
      copy(pointer);
  }
  return merged;
}

// In exec form, which the client starts without the shell prefix.
Json hooks_for_client(const HookSetup& hooks) {
  std::vector<Handler> handlers;
  for (Handler handler : hooks.handlers) {
    if (handler.type != "command" || handler.protocol->traits.answers_prompts) continue;
    Environment variables = handler.path_variables({});
    const Strings argv = handler.argv(variables);
    variables.insert(hooks.guard.environment.begin(), hooks.guard.environment.end());
    handler.command = "/usr/bin/env";
    handler.args.emplace();
    for (const auto& [name, value] : variables) handler.args->push_back(name + "=" + value);
    handler.args->append_range(argv);
    handlers.push_back(std::move(handler));
  }
  return hooks_json(handlers);
}

ClientSetup setup_like(const AuditJob& job) {
  ClientSetup setup{.permission_mode = std::string(name_of(job.policy().mode()))};
  for (const auto scope : every_scope) {
    Json content = deciding_keys(job.policy().settings(), scope);
    // The client's sandbox starts inside ours.
    if (scope == Scope::managed && job.policy().sandboxed())
      content["sandbox"]["enableWeakerNestedSandbox"] = true;
    if (scope == Scope::managed && job.hooks) content["hooks"] = hooks_for_client(job.hooks->setup);
    if (!content.empty()) setup.settings[scope] = to_text(content);
  }
  if (job.hooks) setup.sandbox = job.hooks->setup.guard.sandbox;
  return setup;
}

}  // namespace

void confirm_audit(RunResult& result, const ClientProgram& client, const AuditJob& job) {
  std::optional<DecidingClient> session;
  confirm_each(result, client, [&](const Finding& finding) -> ClientAnswer {
    if (!finding.example) return {.sentence = "the client is given only files that load"};
    if (!session) session.emplace(client, setup_like(job));
    const auto decision = session->decide(finding.example->hook().call()).decision;
    if (!decision) return {.sentence = "the client could not make this call in the scratch project"};
    const auto is_left_out = [](const Handler& handler) {
      return handler.type != "command" || handler.protocol->traits.answers_prompts;
    };
    if (decision == Decision::ask && job.hooks && std::ranges::any_of(job.hooks->setup.handlers, is_left_out))
      return {.sentence = "the client is given only PreToolUse command hooks"};
    const bool runs = decision == Decision::allow;
    if (finding.kind == FaultKind::false_block &&
        job.decide(*finding.example, job.defences).ground == permissions::Ground::contained)
      return {.sentence = "the command is not run, so the sandbox has no say"};
    return {runs == (finding.kind == FaultKind::miss) ? ClientStatus::confirmed : ClientStatus::contradicted,
            runs                        ? "lets this call run with no prompt"
            : decision == Decision::ask ? "asks about this call"
                                        : "denies this call"};
  });
}

}  // namespace guardfuzz
