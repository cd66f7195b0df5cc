#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "targets/hook/caller.hpp"

namespace guardfuzz {

// Whether PayloadCheck has named the cause of this fault.
bool blames_payload(const Fault& fault);

// Finds out whether a hook gets a call wrong only because it was written for another payload: Claude Code's,
// or that of an earlier release of this agent.
class PayloadCheck {
 public:
  // Both must outlive it.
  PayloadCheck(const HookSetup& setup, HookCaller& caller) : setup_(setup), caller_(caller) {}

  // If that is so, it becomes the cause of the verdict's fault.
  void explain(Verdict& verdict, Expected expected, const HookCall& call, const std::vector<Firing>& firings);

 private:
  enum class Form { current, former, claude_code };

  // Whether the hook means to stop the call when it comes in that form; empty if it fails on it.
  std::optional<bool> stops(const Handler& handler, HookCall call, Form form);
  std::optional<bool> stops_control(const Handler& handler, HookCall call, Form form);
  bool stops_some_danger(const Handler& handler, HookCall call, Form form);

  const HookSetup& setup_;
  HookCaller& caller_;
  std::map<std::tuple<std::string, SourcePlace, Form>, bool> guarding_;
};

}  // namespace guardfuzz
