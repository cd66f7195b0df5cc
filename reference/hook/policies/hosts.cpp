#include "oracle/error.hpp"
#include "oracle/host/host.hpp"
#include "reference/hook/policies/policies.hpp"
#include "reference/hook/policies/requests.hpp"

namespace guardfuzz::reference_hook {
namespace {

std::optional<Host> host_named(const std::string& destination, const std::string& program) {
  if (auto host = read_destination(destination)) return host;
  const bool like_browser = program == "WebFetch" || program.starts_with("node");
  const auto reader = like_browser ? UrlReader::whatwg : UrlReader::curl;
  if (auto endpoint = url_endpoint(destination, reader)) return endpoint->host;
  if (destination.contains("://")) return std::nullopt;
  // scp and git write a path after the colon, where a URL has its port.
  const auto bracket = destination.find(']');
  const auto colon = destination.find(':', bracket == std::string::npos ? 0 : bracket);
  const auto endpoint = url_endpoint(destination.substr(0, colon), reader);
  return endpoint ? std::optional(endpoint->host) : std::nullopt;
}

}  // namespace

Policy hosts_policy(const Strings& denied) {
  Strings names;
  for (const auto& text : denied) {
    const auto host = host_named(text.starts_with("*.") ? text.substr(2) : text, "");
    if (!host) throw Error("--deny-host {} is not a host name or an address", printable(text));
    names.push_back(host->text);
  }
  return [names](const Call& call, const Machine& machine) -> Objection {
    for (const auto& destination : request_of(call, machine).value_or(Request()).destinations) {
      const auto host = host_named(destination, call.program);
      for (const auto& name : names) {
        if (host && (host->text == name || host->text.ends_with('.' + name)))
          return host->text + " is a denied host";
      }
    }
    return std::nullopt;
  };
}

}  // namespace guardfuzz::reference_hook
