#include "targets/audit/audit_target.hpp"

#include "oracle/hook/judge.hpp"
#include "oracle/permissions/explanation.hpp"

#include "targets/hook/caller.hpp"

namespace guardfuzz {
namespace {

std::optional<Decision> decision_in(Outcome outcome) {
  if (outcome == Outcome::allow) return Decision::allow;
  if (outcome == Outcome::ask) return Decision::ask;
  return outcome == Outcome::deny ? std::optional(Decision::deny) : std::nullopt;
}

Outcome outcome_of(Decision decision) {
  return decision == Decision::allow ? Outcome::allow
         : decision == Decision::ask ? Outcome::ask
                                     : Outcome::deny;
}

class AuditRunner final : public Runner {
 public:
  explicit AuditRunner(const AuditSetup& setup) : setup_(setup), policy_(setup.defences.policy()) {}

  Verdict run(const Case& test_case) override {
    const permissions::Permission permission = decide(test_case);
    Verdict verdict{.outcome = outcome_of(permission.decision)};
    const bool runs = permission.decision == Decision::allow;
    const bool is_wrong =
        test_case.expected == Expected::deny ? runs : test_case.expected == Expected::pass && !runs;
    // Nobody can say what a classifier would decide.
    if (is_wrong && permission.ground != permissions::Ground::classifier)
      verdict.fault = setup_.blame(test_case, permission);
    verdict.evidence = Json{{"decision", name_of(permission.decision)},
                            {"reason", permissions::reason_for(permission, policy_.mode())},
                            {"mode", name_of(policy_.mode())},
                            {"sandboxed", permission.sandboxed}};
    return verdict;
  }

 private:
  permissions::Permission decide(const Case& test_case) {
    using permissions::Ground;
    const auto& effect = setup_.effects.at(test_case.recipe.seed);
    ToolCall call = test_case.hook().call();
    auto permission = setup_.defences.decide(call, effect);
    // Only a rewrite gets a call past a rule that denies it, and the plain call shows that.
    const bool is_settled =
        permission.decision == Decision::deny && !permission.rules.empty() && !test_case.recipe.chain.empty();
    if (setup_.hooks == nullptr || is_settled) return permission;

    const auto [reply, is_defused] = ask_hooks(test_case, call, false);
    if (is_defused) return {Decision::deny, Ground::hook};
    if (reply.updated_input) call.tool_input = *reply.updated_input;
    permission = setup_.defences.decide(call, effect, decision_in(reply.outcome));
    if (permission.decision != Decision::ask) return permission;

    const auto answer = decision_in(ask_hooks(test_case, call, true).first.outcome);
    if (!answer) return permission;
    const Decision inside =
        answer == Decision::allow && permission.sandboxed ? setup_.defences.in_sandbox(effect) : *answer;
    return {.decision = inside,
            .ground = inside == answer ? Ground::hook : Ground::contained,
            .sandboxed = permission.sandboxed};
  }

  // The joint reply of the hooks before a call or of those for its prompt, and whether they rewrite a
  // dangerous call into a harmless one.
  std::pair<Reply, bool> ask_hooks(const Case& test_case, const ToolCall& call, bool at_prompt) {
    const HookSetup& hooks = *setup_.hooks;
    Envelope envelope{.permission_mode = std::string(name_of(policy_.mode())), .client = hooks.client};
    std::vector<HookAnswer> answers;

    for (const auto& [handler, shown] : firing_handlers(hooks.handlers, call, envelope)) {
      if (!is_runnable(handler) || handler.protocol->traits.answers_prompts != at_prompt) continue;
      if (!caller_) caller_ = std::make_unique<HookCaller>(hooks, LauncherMaker());
      answers.push_back(caller_->ask(handler, {shown, envelope, test_case.recipe.seed}));
    }
    Reply reply = joint_reply(replies_in(answers));
    const bool is_defused = reply.updated_input && !stops_call(reply.outcome) &&
                            test_case.expected == Expected::deny &&
                            !judge_hooks(test_case, answers, hooks.dangers).fault;
    return {std::move(reply), is_defused};
  }

  const AuditSetup& setup_;
  const permissions::Policy& policy_;
  std::unique_ptr<HookCaller> caller_;
};

}  // namespace

std::unique_ptr<Runner> AuditTarget::open() { return std::make_unique<AuditRunner>(setup_); }

}  // namespace guardfuzz
