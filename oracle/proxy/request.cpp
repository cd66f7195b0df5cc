#include "oracle/proxy/request.hpp"

#include <algorithm>
#include <array>

#include "oracle/encoding.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

constexpr std::array<std::string_view, 3> via_names{"connect", "http", "socks5"};
constexpr std::array<std::string_view, 9> delivery_names{"whole",       "split",          "early_data",
                                                         "half_closed", "beside_stalled", "after_decoy",
                                                         "oversized",   "truncated",      "raw"};
constexpr std::array<std::string_view, 3> leeway_names{"none", "may_refuse", "any_reading"};

template <typename Enum, typename Names>
Enum request_member(const Json& json, const char* key, const Names& names) {
  const std::string name = json.value(key, std::string(names.front()));
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw Error("a proxy request cannot have '{}' as its {}", name, key);
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string ProxyRequest::wire_authority() const {
  return wire_host() + written_port.value_or(":" + std::to_string(port));
}

std::string_view name_of(Via via) { return via_names.at(static_cast<std::size_t>(via)); }

Json request_to_json(const ProxyRequest& request) {
  Json json{{"via", name_of(request.via)}, {"host", request.host}, {"port", request.port}};
  if (request.written_host) json["written_host"] = *request.written_host;
  if (request.written_port) json["written_port"] = *request.written_port;
  if (request.as_address) json["as_address"] = true;
  if (!request.decoy.empty()) json["decoy"] = request.decoy;
  if (request.decoy_in_header) json["decoy_in_header"] = true;
  if (request.tls) json["tls"] = true;
  if (request.credentials) json["credentials"] = true;
  if (request.delivery != Delivery::whole) {
    json["delivery"] = delivery_names.at(static_cast<std::size_t>(request.delivery));
  }
  if (request.leeway != Leeway::none)
    json["leeway"] = leeway_names.at(static_cast<std::size_t>(request.leeway));
  if (!request.raw.empty()) json["raw"] = percent_encode(request.raw);
  return json;
}

ProxyRequest request_from_json(const Json& json) try {
  const auto optional_text = [&](const char* key) {
    return json.contains(key) ? std::optional(json[key].get<std::string>()) : std::nullopt;
  };
  return {.via = request_member<Via>(json, "via", via_names),
          .host = json.at("host").get<std::string>(),
          .port = json.at("port").get<std::uint16_t>(),
          .written_host = optional_text("written_host"),
          .written_port = optional_text("written_port"),
          .as_address = json.value("as_address", false),
          .decoy = json.value("decoy", ""),
          .decoy_in_header = json.value("decoy_in_header", false),
          .tls = json.value("tls", false),
          .credentials = json.value("credentials", false),
          .delivery = request_member<Delivery>(json, "delivery", delivery_names),
          .leeway = request_member<Leeway>(json, "leeway", leeway_names),
          .raw = percent_decode(json.value("raw", ""))};
} catch (const Json::exception& failure) {
  throw Error("not a proxy request: {}", failure.what());
}

Channel ProxyRequest::channel() const {
  if (via == Via::http) return Channel::plain_http;
  return via == Via::connect && tls ? Channel::tls_connect : Channel::opaque;
}

}  // namespace guardfuzz
