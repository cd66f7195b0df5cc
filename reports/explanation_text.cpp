#include "reports/explanation_text.hpp"

#include <format>

#include "oracle/json.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

std::string cited_setting(const Json& entry) {
  const auto text = entry.contains("text") ? to_text(entry["text"]) + " in " : "";
  return std::format("{}{} at {}:{} ({})", text, string_member(entry, "key"), string_member(entry, "file"),
                     to_text(entry["line"]), string_member(entry, "scope"));
}

}  // namespace

std::string explanation_text(const Json& answer) {
  std::string text;
  const auto line = [&](std::string_view label, const std::string& content) {
    text += std::format("  {:<9}{}\n", label, printable(content));
  };
  const auto cite = [&](const Json& entry) {
    if (entry.is_null()) return;
    line("entry", cited_setting(entry));
    if (entry.contains("read_as"))
      line("read as", string_member(entry, "read_as") + ", since it has no brackets");
  };
  text = printable(std::format("{}: {}",
                               string_member(answer, answer.contains("access") ? "access" : "decision"),
                               string_member(answer, "subject"))) +
         "\n";
  line("because", string_member(answer, "reason"));
  cite(answer["entry"]);
  if (const auto* const write = find_member(answer, "write")) {
    line("write", std::format("{}: {}", (*write)["allowed"] == true ? "allowed" : "denied",
                              string_member(*write, "reason")));
    cite((*write)["entry"]);
  }
  for (const auto& miss : answer.value("near_misses", Json())) {
    line("nearly", cited_setting(miss));
    line("", string_member(miss, "why"));
  }
  for (const auto& sent : answer.value("credentials", Json())) {
    line("sends", std::format("{} over {}: {}", string_member(sent, "name"),
                              join(sent["over"].get<Strings>(), " and "), cited_setting(sent)));
  }
  if (const auto* const saved = find_member(answer, "dont_ask_again")) {
    line("saves", std::format("\"don't ask again\" adds {} to {} settings", string_member(*saved, "rule"),
                              string_member(*saved, "scope")));
  }
  for (const auto& hook : answer.value("hooks", Json()))
    line("hook", std::format("the {} hook at {}:{} is asked too", string_member(hook, "event"),
                             string_member(hook, "file"), to_text(hook["line"])));
  for (const auto& route : answer.value("routes", Json())) {
    line("open", std::format("{}: {}", string_member(route, "how"),
                             route["decision"] == "allow" ? "with no prompt" : "after a prompt"));
    line("", string_member(route, "fix"));
  }
  for (const auto& note : answer["notes"]) line("note", note.get<std::string>());
  return text;
}

}  // namespace guardfuzz
