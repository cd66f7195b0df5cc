#include "oracle/proxy/proxy_case.hpp"

#include <format>

#include "oracle/error.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

// Each list of entries that is not empty, after its key.
void describe_lists(const Json& value, std::string& text) {
  for (const auto& [key, member] : value.items()) {
    if (member.is_array() && !member.empty() && member.front().is_string()) {
      text += std::format("  {} {}", key, abbreviate(to_text(member), 200));
    } else if (member.is_structured()) {
      describe_lists(member, text);
    }
  }
}

}  // namespace

std::string ProxyCase::summary() const {
  std::string text = std::format("{} {}", name_of(request.via), abbreviate(request.wire_authority(), 80));
  if (request.tls) text += " (TLS)";
  if (request.decoy_in_header) text += std::format(" (Host: {})", request.decoy);
  describe_lists(settings, text);
  return text;
}

Json ProxyCase::to_json() const {
  Json input{{"summary", summary()}, {"settings", settings}, {"request", request_to_json(request)}};
  if (doubtful) input["doubtful"] = true;
  return input;
}

ProxyCase ProxyCase::from_json(const Json& input) {
  if (!input.contains("settings") || !input.contains("request")) {
    throw Error(R"(a proxy case needs "settings" and "request")");
  }
  return {.settings = input["settings"],
          .request = request_from_json(input["request"]),
          .doubtful = input.value("doubtful", Json()) == true};
}

}  // namespace guardfuzz
