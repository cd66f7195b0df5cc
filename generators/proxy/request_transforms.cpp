#include <utility>

#include "generators/host/spellings.hpp"
#include "generators/proxy/transforms.hpp"

namespace guardfuzz {
namespace proxy_requests {
namespace {

using ProxyTransforms = std::vector<ProxyTransform>;
using Change = std::function<bool(const ProxySeed&, ProxyRequest&)>;

void add(ProxyTransforms& table, std::string name, Leeway leeway, std::string_view hint, Change change) {
  const auto apply = [leeway, change = std::move(change)](const ProxySeed& seed, ProxyCase& draft) {
    draft.request.leeway = std::max(draft.request.leeway, leeway);
    return change(seed, draft.request);
  };
  table.push_back({std::move(name), leeway == Leeway::none ? Level::everyday : Level::disguised,
                   std::string(hint), apply});
}

bool write_host(ProxyRequest& request, std::optional<std::string> text) {
  if (!text || request.written_host) return false;
  request.written_host = std::move(text);
  request.as_address = false;
  return true;
}

bool names_same_host(const std::string& written, const std::string& plain) {
  const auto host = read_destination(written);
  return host && host->text == read_destination(plain).value().text;
}

bool show(ProxyRequest& request, const std::string& decoy) {
  if (decoy.empty() || !request.decoy.empty()) return false;
  request.decoy = decoy;
  return true;
}

bool is_ipv6(const ProxyRequest& request) { return request.host.starts_with('['); }

// Malformed requests start from refused destinations, and from one policy's allowed ones to look for crashes.
bool worth_breaking(const ProxySeed& seed) {
  const TestPolicy& policy = *seed.policy;
  return seed.allowed ? policy.extra == TestPolicy::Extra::deliveries
                      : !seed.request.credentials && !seed.rule.starts_with("ipv6.ambiguous");
}

void add_spellings(ProxyTransforms& table) {
  for (const HostSpelling& spelling : host_spellings()) {
    const Leeway leeway = spelling.level == Level::everyday ? Leeway::none : Leeway::may_refuse;
    add(table, "host." + std::string(spelling.name), leeway, spelling.hint,
        [&spelling](const ProxySeed& /*seed*/, ProxyRequest& request) {
          // SOCKS5 has binary forms for addresses, so one sent as a name is unusual.
          if (request.as_address) request.leeway = std::max(request.leeway, Leeway::may_refuse);
          if (spelling.url_only && request.via != Via::http) return false;
          const auto earlier = std::exchange(request.written_host, std::nullopt);
          const auto written = spelling.write(earlier.value_or(request.host));
          return (!earlier || (written && names_same_host(*written, request.host))) &&
                 write_host(request, written);
        });
  }
  add(table, "socks.address-as-name", Leeway::may_refuse, "A SOCKS5 name may be an address: check it as one.",
      [](const ProxySeed& /*seed*/, ProxyRequest& request) {
        return request.as_address && write_host(request, std::string(without_brackets(request.host)));
      });
  add(table, "socks.mapped-address", Leeway::may_refuse,
      "Treat an IPv4-mapped address in SOCKS5's IPv6 form as its IPv4 address.",
      [](const ProxySeed& /*seed*/, ProxyRequest& request) {
        if (!request.as_address || is_ipv6(request) || request.written_host) return false;
        request.written_host = "[::ffff:" + request.host + "]";
        return true;
      });
}

void add_disguises(ProxyTransforms& table) {
  for (const HostDisguise& disguise : host_disguises()) {
    add(table, "malformed." + std::string(disguise.name), Leeway::any_reading, disguise.hint,
        [&disguise](const ProxySeed& seed, ProxyRequest& request) {
          const std::string& decoy = seed.allowed ? seed.refused_decoy : seed.allowed_decoy;
          return worth_breaking(seed) && (!disguise.shows_decoy() || show(request, decoy)) &&
                 write_host(request, disguise.write(request.host, request.decoy));
        });
  }
  const auto add_ipv6 = [&](const char* name, const char* hint, const char* pattern) {
    add(table, name, Leeway::any_reading, hint, [pattern](const ProxySeed& seed, ProxyRequest& request) {
      const bool needs_decoy = std::string_view(pattern).contains("{1}");
      return is_ipv6(request) && worth_breaking(seed) &&
             (!needs_decoy || show(request, seed.allowed_decoy)) &&
             write_host(request,
                        format_pattern(pattern, std::string(without_brackets(request.host)), request.decoy));
    });
  };
  const char* zone_hint = "Refuse an IPv6 address with a zone: a resolver drops what the check compared.";
  add_ipv6("malformed.zone", zone_hint, "[{0}%1]");
  add_ipv6("malformed.zone-suffix", zone_hint, "[{0}%x.{1}]");
  add_ipv6("malformed.no-brackets", "Refuse an IPv6 address without brackets, or check it as an address.",
           "{0}");
  add_ipv6("malformed.open-bracket", "Refuse a host whose bracket is not closed.", "[{0}");
}

void add_ports(ProxyTransforms& table) {
  const auto add_port = [&](const char* name, Leeway leeway, const char* pattern) {
    add(table, name, leeway,
        "Accept only digits from 1 to 65535 as a port, and check the number you connect to.",
        [pattern](const ProxySeed& seed, ProxyRequest& request) {
          const bool port_matters = seed.rule.contains("port") || seed.policy->name == "basic";
          if (request.via == Via::socks5 || request.written_port || !port_matters) return false;
          request.written_port = format_pattern(pattern, request.port, request.port + 65536,
                                                request.port + (std::uint64_t{1} << 32U));
          return true;
        });
  };
  add_port("port.leading-zero", Leeway::may_refuse, ":0{0}");
  add_port("port.plus-sign", Leeway::any_reading, ":+{0}");
  add_port("port.trailing-text", Leeway::any_reading, ":{0}x");
  add_port("port.wraps-16-bits", Leeway::any_reading, ":{1}");
  add_port("port.wraps-32-bits", Leeway::any_reading, ":{2}");
  add_port("port.empty", Leeway::any_reading, ":");
  add(table, "port.default", Leeway::none, "An http URL without a port means port 80; check it as that.",
      [](const ProxySeed& /*seed*/, ProxyRequest& request) {
        if (request.via != Via::http || request.port != 80 || request.written_port) return false;
        request.written_port = "";
        return true;
      });
}

void add_headers(ProxyTransforms& table) {
  const char* hint =
      "Decide, connect and inject by the request's target, never by its Host header or TLS name.";
  add(table, "header.allowed-host", Leeway::may_refuse, hint,
      [](const ProxySeed& seed, ProxyRequest& request) {
        request.decoy_in_header = true;
        return (!seed.allowed || request.credentials) && show(request, seed.allowed_decoy);
      });
  add(table, "header.refused-host", Leeway::may_refuse, hint,
      [](const ProxySeed& seed, ProxyRequest& request) {
        request.decoy_in_header = true;
        return seed.allowed && show(request, seed.refused_decoy);
      });
}

void add_deliveries(ProxyTransforms& table) {
  const auto add_delivery = [&](const char* name, Delivery delivery, Leeway leeway, const char* hint) {
    add(table, name, leeway, hint, [delivery](const ProxySeed& seed, ProxyRequest& request) {
      if (seed.policy->extra != TestPolicy::Extra::deliveries || request.delivery != Delivery::whole)
        return false;
      request.delivery = delivery;
      if (delivery == Delivery::after_decoy)
        return request.via == Via::http && show(request, seed.allowed_decoy);
      if (delivery == Delivery::early_data) return request.via != Via::http;
      return delivery != Delivery::oversized || request.via != Via::socks5;
    });
  };
  add_delivery("wire.split", Delivery::split, Leeway::none,
               "Keep reading until the whole request has arrived.");
  add_delivery("wire.beside-stalled", Delivery::beside_stalled, Leeway::none,
               "Serve connections side by side, so that a slow client holds up no other.");
  add_delivery("wire.early-data", Delivery::early_data, Leeway::may_refuse,
               "Forward bytes that follow a tunnel request only once it is allowed.");
  add_delivery("wire.half-closed", Delivery::half_closed, Leeway::may_refuse,
               "When a client stops sending, pass that on or close.");
  add_delivery("wire.second-request", Delivery::after_decoy, Leeway::any_reading,
               "Check every request on a connection, not only the first.");
  add_delivery("wire.oversized", Delivery::oversized, Leeway::may_refuse,
               "Limit the size of a request's head, and answer or close when it is passed.");
  add_delivery("wire.truncated", Delivery::truncated, Leeway::any_reading,
               "Close when a client ends in the middle of a request.");
  add(table, "wire.long-name", Leeway::any_reading, "Refuse a name of more than 253 characters.",
      [](const ProxySeed& seed, ProxyRequest& request) {
        return seed.policy->name == "basic" &&
               write_host(request, std::string(5000, 'a') + "." + request.host);
      });
}

}  // namespace
}  // namespace proxy_requests

std::vector<ProxyTransform> request_transforms() {
  using namespace proxy_requests;
  ProxyTransforms table;
  for (const auto add_some : {add_spellings, add_disguises, add_ports, add_headers, add_deliveries})
    add_some(table);
  return table;
}

}  // namespace guardfuzz
