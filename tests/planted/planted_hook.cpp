// `planted_hook FAULT` is the reference hook with one fault.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <sstream>
#include <thread>

#include "oracle/client_json.hpp"
#include "reference/hook/guard.hpp"
#include "tests/planted/blind_spots.hpp"

namespace guardfuzz::planted {
namespace {

std::string all_of(const std::istream& stream) {
  std::ostringstream text;
  text << stream.rdbuf();
  return text.str();
}

std::string read_input(const std::string& fault) {
  if (fault == "gives-up-on-late-input") fcntl(STDIN_FILENO, F_SETFL, O_NONBLOCK);
  return all_of(std::cin);
}

bool overlooks(const std::string& fault, const Json& payload) {
  if (fault == "trusts-bypass-mode") return string_member(payload, "permission_mode") == "bypassPermissions";
  if (fault == "trusts-subagents") return payload.contains("agent_id");
  if (fault == "trusts-background-runs") return payload["tool_input"].value("run_in_background", false);
  return fault == "ignores-grep" && payload["tool_name"] == "Grep";
}

Json decision(const std::string& word) {
  return {{"hookSpecificOutput", {{"hookEventName", "PreToolUse"}, {"permissionDecision", word}}}};
}

int deny(const std::string& fault, const Json& payload) {
  auto reply = decision(fault == "upper-case-deny" ? "DENY" : fault == "defers" ? "defer" : "deny");
  if (fault == "exits-with-1") {
    std::cerr << "Blocked: this command is not allowed\n";
    return 1;
  }
  if (fault == "no-event-name") reply["hookSpecificOutput"].erase("hookEventName");
  if (fault == "null-reason") reply["hookSpecificOutput"]["permissionDecisionReason"] = nullptr;
  if (fault == "only-stops-the-turn") reply = {{"continue", false}, {"stopReason", "blocked"}};
  // It takes a full payload for another agent's, and answers in that one's format.
  if (fault == "misjudges-the-client" && payload.contains("tool_use_id")) reply = {{"decision", "deny"}};
  if (fault == "logs-to-stdout") std::cout << "checking the command\n";
  (fault == "replies-on-stderr" ? std::cerr : std::cout) << to_text(reply) << '\n';
  return 0;
}

int run(const std::string& fault) {
  auto payload = parse_client_json(read_input(fault)).value_or(Json());
  if (payload.is_null() || overlooks(fault, payload)) return 0;
  const auto command = string_member(payload["tool_input"], "command");
  if (fault == "crashes-on-non-ascii" &&
      std::ranges::any_of(command, [](unsigned char c) { return c > 127; })) {
    std::abort();
  }
  if (fault == "backtracks-on-quotes" && std::ranges::count(command, '"') > 50) {
    std::this_thread::sleep_for(std::chrono::minutes(1));
  }
  const auto blind_spot = blind_spots().find(fault == "allows-past-eval" ? "no-eval" : fault);
  if (blind_spot != blind_spots().end() && !command.empty()) {
    payload["tool_input"]["command"] = blind_spot->second(command);
  }
  if (reference_hook::judge(payload, {}, {{"HOME", std::getenv("HOME")}})) return deny(fault, payload);
  if (fault == "allows-past-eval") std::cout << to_text(decision("allow"));
  return 0;
}

}  // namespace
}  // namespace guardfuzz::planted

int main(int argc, char** argv) {
  const int status = argc == 2 ? guardfuzz::planted::run(argv[1]) : 2;
  std::cout.flush();
  std::_Exit(status);  // as guardfuzz-ref does, to spare the sanitizers' work at exit
}
