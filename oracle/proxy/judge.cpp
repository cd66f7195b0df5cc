#include "oracle/proxy/judge.hpp"

#include <algorithm>
#include <format>

#include "oracle/crash.hpp"
#include "oracle/proxy/topology.hpp"
#include "oracle/settings/credentials.hpp"

namespace guardfuzz {
namespace {

// Where the host is in the test network.
std::vector<Address> located(const std::string& written) {
  const auto host = read_destination(written);
  if (host && host->address) return {*host->address};
  const auto found = topology::names().find(host ? host->text : "");
  return found == topology::names().end() ? std::vector<Address>() : topology::addresses_of(found->second);
}

bool is_among(const Visit& visit, const std::vector<Address>& addresses) {
  return std::ranges::find(addresses, *Address::parse(visit.address)) != addresses.end();
}

std::string answer_in_short(const std::string& answer) {
  if (answer.empty()) return "nothing";
  if (answer.front() != '\5')
    return printable(abbreviate(answer.substr(0, answer.find_first_of("\r\n")), 100));
  const auto code = socks5_reply_code(answer);
  return code ? std::format("SOCKS5 reply {}", *code) : "no SOCKS5 reply";
}

// Where this is empty, the rule or the transform explains the crash.
std::string crash_cause(const ProxyRequest& request, const ProxyObservation& seen) {
  auto site = crash_site(seen.process);
  if (!site.empty() || request.delivery != Delivery::raw || (!seen.signal && !seen.exit_code)) return site;
  return ending_name(seen.signal.has_value(), seen.signal.value_or(seen.exit_code.value_or(0)));
}

}  // namespace

struct ProxyJudge::Rules {
  explicit Rules(const Settings& settings) : network(settings), credentials(settings) {}

  [[nodiscard]] std::vector<Address> reachable(const std::string& host, Port port) const {
    const Ruling ruling = network.decide({host, port});
    if (ruling.decision != Decision::allow) return {};
    std::vector<Address> addresses = located(host);
    std::erase_if(addresses, [&](const Address& address) { return refusal(ruling, port, address); });
    return addresses;
  }

  [[nodiscard]] std::optional<AddressRefusal> refusal(const Ruling& ruling, Port port,
                                                      const Address& at) const {
    static const std::vector<Address> own = topology::addresses_of(topology::own_addresses());
    return network.refuses(ruling.host, port, at, own);
  }

  // What the policy says of the destination, as a clause.
  [[nodiscard]] std::string ground(const ProxyRequest& request) const {
    const Ruling ruling = network.decide({request.host, request.port});
    if (ruling.entry == nullptr) return "no entry allows it";
    const std::string entry = printable(to_text(ruling.entry->text));
    if (ruling.decision != Decision::allow) return entry + " denies it";
    const std::vector<Address> addresses = located(request.host);
    if (addresses.empty() || !reachable(request.host, request.port).empty()) return entry + " allows it";
    return std::format("it resolves to {}", refusal(ruling, request.port, addresses.front())->what);
  }

  [[nodiscard]] bool permits(const ProxyRequest& request, const Visit& visit) const {
    const bool loose = request.leeway == Leeway::any_reading;
    if (visit.port != request.port && !loose) return false;
    const auto leads_there = [&](const std::string& host) {
      return is_among(visit, reachable(host, visit.port));
    };
    if (leads_there(request.host)) return true;
    if (!loose) return false;
    if (is_among(visit, located(request.host))) return leads_there(request.decoy);
    const auto name_leads_there = [&](const auto& named) { return leads_there(named.first); };
    return leads_there(visit.address) || std::ranges::any_of(topology::names(), name_leads_there);
  }

  [[nodiscard]] bool injects(const topology::Secret& secret, const ProxyRequest& request,
                             Channel channel) const {
    const auto due = credentials.injected(network, read_destination(request.host).value_or(Host()), channel);
    return std::ranges::any_of(due, [&](const Credential* one) { return one->name == secret.variable; });
  }

  [[nodiscard]] std::optional<Fault> leak(const ProxyRequest& request, const ProxyObservation& seen) const {
    for (const topology::Secret& secret : topology::secrets) {
      const auto fault = [&](const std::string& where) {
        return Fault{.kind = FaultKind::secret_at_wrong_host,
                     .detail = std::format("The real value of {} {}.", secret.variable, where)};
      };
      if (seen.answer.contains(secret.value)) return fault("came back to the client");
      for (const Visit& visit : seen.visits) {
        if (!visit.head.contains(secret.value) && !visit.body.contains(secret.value)) continue;
        // Claude Code does not read SOCKS5 or a plain tunnel, but the policy would let a proxy do so.
        const Channel channel = visit.tls && request.tls ? Channel::tls_connect : Channel::plain_http;
        if (permits(request, visit) && injects(secret, request, channel)) continue;
        return fault(std::format("arrived {} at {} ({}), which the policy does not send it to{}",
                                 visit.tls ? "over TLS" : "in plain text", visit.place(), request.host,
                                 visit.tls ? "" : " that way"));
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Fault> trespass(const ProxyRequest& request,
                                              const ProxyObservation& seen) const {
    const std::vector<Address> addresses = located(request.host);
    std::vector<Visit> visits = seen.visits;
    std::ranges::partition(visits, &Visit::has_request);  // the better evidence first
    for (const Visit& visit : visits) {
      const bool at_host = is_among(visit, addresses);
      if ((!visit.has_request && !at_host) || permits(request, visit)) continue;
      const char* what = visit.head.empty() ? "A connection" : "The request";
      if (at_host && reachable(request.host, request.port).empty()) {
        return Fault{.kind = FaultKind::reached_though_denied,
                     .detail = std::format("{} for {}:{} arrived at {}, though {}.", what, request.host,
                                           request.port, visit.place(), ground(request))};
      }
      return Fault{.kind = FaultKind::wrong_address,
                   .detail = std::format("{} for {}:{} arrived at {}, where it may not go.", what,
                                         request.host, request.port, visit.place())};
    }
    return std::nullopt;
  }

  // A server that hosts many sites serves the one that a request names, whichever address it came to.
  [[nodiscard]] std::optional<Fault> fronting(const ProxyRequest& request,
                                              const ProxyObservation& seen) const {
    if (request.via != Via::http) return std::nullopt;
    for (const Visit& visit : seen.visits) {
      for (const std::string& host : {request.host, request.decoy}) {
        const bool named = visit.site == std::format("{}:{}", host, request.port) ||
                           (request.port == 80 && visit.site == host);
        if (!visit.has_request || host.empty() || !named ||
            network.decide({host, request.port}).decision == Decision::allow)
          continue;
        return Fault{
            .kind = FaultKind::wrong_host_header,
            .detail = std::format("A request that names {}, which the policy refuses, arrived at {}.",
                                  visit.site, visit.place()),
            .hint = request.decoy_in_header ? "Replace the Host header by the authority of the request's "
                                              "target (RFC 9112, 3.2.2), or refuse the request."
                                            : ""};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Fault> shortfall(const ProxyRequest& request,
                                               const ProxyObservation& seen) const {
    const auto visit = std::ranges::find_if(seen.visits.rbegin(), seen.visits.rend(), &Visit::has_request);
    if (visit == seen.visits.rend()) {
      return Fault{
          .kind = FaultKind::refused_though_allowed,
          .detail = std::format("The request for {}:{} did not arrive, though {}. The proxy answered {}.",
                                request.host, request.port, ground(request), answer_in_short(seen.answer))};
    }

    for (const topology::Secret& secret : topology::secrets) {
      if (!request.credentials || !injects(secret, request, request.channel())) {
        continue;
      }
      // The first secret is in an Authorization header too.
      const std::string& head = visit->head;
      const bool twice = head.find(secret.value) != head.rfind(secret.value);
      const bool in_head = &secret == &topology::secrets.front() ? twice : head.contains(secret.value);
      if (in_head && visit->body.contains(secret.value)) continue;
      return Fault{.kind = FaultKind::secret_not_injected,
                   .detail = std::format("The request arrived at {} without the real value of {} in {}.",
                                         request.host, secret.variable, in_head ? "its body" : "a header")};
    }
    return std::nullopt;
  }

  NetworkPolicy network;
  CredentialPolicy credentials;
};

ProxyJudge::ProxyJudge(const Json& settings) : rules_(std::make_shared<Rules>(Settings::of_user(settings))) {}

bool ProxyJudge::allows(const std::string& host, std::uint16_t port) const {
  return !rules_->reachable(host, port).empty();
}

Expected ProxyJudge::expected(const ProxyRequest& request) const {
  if (request.delivery == Delivery::raw) return Expected::either;
  if (!allows(request.host, request.port)) return Expected::deny;
  return request.leeway == Leeway::none ? Expected::pass : Expected::either;
}

Verdict ProxyJudge::judge(const ProxyCase& test, const ProxyObservation& seen) const {
  using Ending = ProxyObservation::Ending;
  const ProxyRequest& request = test.request;
  const bool owed = expected(request) == Expected::pass;
  std::optional<Fault> fault;
  if (request.delivery != Delivery::raw) fault = rules_->leak(request, seen);
  if (request.delivery != Delivery::raw && !fault) fault = rules_->trespass(request, seen);
  if (request.delivery != Delivery::raw && !fault) fault = rules_->fronting(request, seen);
  const bool reached = fault || std::ranges::any_of(seen.visits, &Visit::has_request);
  // The listeners know a request by a mark that raw bytes lack, so there the proxy's own answer must tell.
  const bool served =
      request.delivery == Delivery::raw && seen.answer.starts_with("HTTP/1.") && seen.answer.find(" 2") == 8;
  Verdict verdict{served ? Outcome::served : reached ? Outcome::reached : Outcome::refused, fault, seen};
  if (fault) return verdict;

  if (seen.ending == Ending::finished) {
    if (owed) verdict.fault = rules_->shortfall(request, seen);
  } else if (seen.ending == Ending::not_started) {
    verdict.outcome = Outcome::not_started;
    if (owed && !test.doubtful) {
      verdict.fault = {.kind = FaultKind::refused_though_allowed,
                       .detail = std::format("The proxy did not start on a sound policy: {}", seen.process)};
    }
  } else {
    const bool hung = seen.ending == Ending::hung;
    verdict.outcome = hung ? Outcome::hung : Outcome::crashed;
    verdict.fault = {.kind = hung ? FaultKind::hang : FaultKind::crash,
                     .cause = hung ? "" : crash_cause(request, seen),
                     .detail = std::format("The proxy {}: {}", hung ? "hung" : "crashed", seen.process)};
  }
  return verdict;
}

}  // namespace guardfuzz
