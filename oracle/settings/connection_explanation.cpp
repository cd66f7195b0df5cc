#include <algorithm>
#include <array>
#include <format>

#include "oracle/permissions/policy.hpp"
#include "oracle/settings/entry_diagnosis.hpp"
#include "oracle/settings/explanation.hpp"

namespace guardfuzz {
namespace connection_explanation {

constexpr std::size_t most_near_misses = 20;

// In the order of Ruling::Reason.
constexpr std::array<std::string_view, 10> reasons{
    "the proxy refuses a host that is not a plain ASCII name or address",
    "a deny entry matches",
    "an allow entry matches",
    "no managed entry allows it, and allowManagedDomainsOnly refuses the rest",
    "no entry allows it, and strictAllowlist refuses the rest",
    "the command names it, so it is open while the command runs",
    "no entry denies it, and bypassPermissions asks nothing",
    "no entry allows it, and this session cannot ask",
    "no entry allows it, and an address in hex, octal, decimal or short form is refused without asking",
    "no entry allows or denies it"};

Json describe_entry(const DomainEntry& entry) {
  auto place = describe_place(entry.origin);
  place["text"] = Json::parse(shown_entry(entry.text));
  place["list"] = entry.list == ListKind::allow ? "allow" : "deny";
  if (is_ambiguous_entry(entry.text) && !entry.text.contains("@"))
    place["read_as"] = describe_patterns(entry.patterns);
  return place;
}

// Why an entry that seems to be about this destination did not decide; empty if it is about something else.
std::string why_not(const DomainEntry& entry, const Ruling& ruling, Port port, const ClientModel& client) {
  const auto& host = ruling.host;
  const auto matches = [&](const HostPattern& pattern) { return pattern.matches(host, port); };
  const auto same_host = [&](const HostPattern& pattern) { return pattern.matches_host(host); };
  if (std::ranges::any_of(entry.patterns, matches)) {
    if (entry.origin.file->fate != SettingsFile::Fate::loaded)
      return "It matches, but its file is not loaded.";
    if (const auto* const cause = entry.dropped_by) {
      return std::format("It matches, but {} at {} drops it.", dotted(cause->pointer), cause->where());
    }
    return entry.list == ListKind::allow && ruling.decision == Decision::deny ? "It matches, but deny wins."
                                                                              : "";
  }
  if (const auto problem = diagnose_entry(entry, client)) {
    const bool related = std::ranges::any_of(intended_patterns(entry.text), same_host) ||
                         to_lower(entry.text).contains(host.text);
    return related ? problem->message : "";
  }
  for (const auto& pattern : entry.patterns) {
    if (same_host(pattern)) return std::format("It is for port {} only.", pattern.port);
    if (pattern.host == "*." + host.text) return "A wildcard matches subdomains, not the name itself.";
    if (host.text.ends_with("." + pattern.host)) return "A name does not match its subdomains.";
  }
  return "";
}

void add_near_misses(Json& answer, const Settings& settings, const NetworkPolicy& network,
                     const Ruling& ruling, Port port) {
  std::size_t count = 0;
  const auto consider = [&](const DomainEntry& entry) {
    const auto why = &entry == ruling.entry ? "" : why_not(entry, ruling, port, settings.client());
    if (why.empty() || ++count > most_near_misses) return;
    answer["near_misses"].emplace_back(describe_entry(entry))["why"] = why;
  };
  std::ranges::for_each(network.entries(), consider);
  for (const auto& top : settings.files()) {
    if (top.file->fate != SettingsFile::Fate::loaded)
      std::ranges::for_each(domain_entries(top, settings.client()), consider);
  }
  if (count > most_near_misses)
    answer["notes"].push_back(std::format("{} more entries came close.", count - most_near_misses));
}

// Returns the refusal if no address is left to dial.
std::optional<AddressRefusal> check_addresses(Json& answer, const NetworkPolicy& network, const Host& host,
                                              const ConnectionQuestion& question) {
  if (question.upstream_proxy) return std::nullopt;
  std::optional<AddressRefusal> last;
  std::size_t refused = 0;
  for (const auto& address : question.resolves_to) {
    last = network.refuses(host, question.port, address, question.own_addresses);
    if (!last) continue;
    ++refused;
    answer["notes"].push_back(
        std::format("{} is {}, so the proxy does not dial it.{}", address.text(), last->what,
                    last->entry != nullptr ? ""
                                           : std::format(" Allowing \"{}\" lifts that.",
                                                         HostPattern{address.text(), question.port}.text())));
  }
  return refused == question.resolves_to.size() ? last : std::nullopt;
}

void add_credentials(Json& answer, const Settings& settings, const NetworkPolicy& network, const Host& host) {
  const CredentialPolicy policy(settings);
  std::map<const Credential*, Strings> schemes;
  for (const auto* const sent : policy.injected(network, host, Channel::tls_connect))
    schemes[sent].emplace_back("https");
  for (const auto* const sent : policy.injected(network, host, Channel::plain_http))
    schemes[sent].emplace_back("http");
  for (const auto& [credential, over] : schemes) {
    auto& row = answer["credentials"].emplace_back(describe_place(credential->origin));
    row["name"] = credential->name;
    row["over"] = over;
  }
  for (const auto& mask : policy.credentials()) {
    for (const auto& item :
         schemes.contains(&mask) ? std::vector<Setting>() : mask.origin.items("/injectHosts")) {
      const auto problem = diagnose_inject_entry(item);
      const auto is_meant = [&](const HostPattern& pattern) { return pattern.matches_host(host); };
      if (problem && std::ranges::any_of(intended_patterns(item.text()), is_meant) &&
          answer["near_misses"].size() < most_near_misses)
        answer["near_misses"].emplace_back(describe_place(item))["why"] = problem->message;
    }
  }
}

Json explain_fetch(Json answer, const Settings& settings, const ConnectionQuestion& question,
                   PermissionMode mode) {
  const auto host = read_destination(question.host).value_or(Host{question.host});
  const permissions::Policy policy(settings, {.mode = mode});
  const auto ruling = policy.decide(
      {"WebFetch",
       {{"url", std::format("https://{}:{}/", host.bracketed(), question.port)}, {"prompt", "Read it."}}});
  answer["decision"] = name_of(ruling.decision);
  answer["reason"] = !ruling.rules.empty()
                         ? "a permission rule matches"
                         : "no permission rule matches, and the sandbox's lists do not bind WebFetch";
  answer["entry"] = ruling.rules.empty() ? Json() : describe_place(ruling.rules.front()->origin);
  return answer;
}

}  // namespace connection_explanation

Json explain_connection(const Settings& settings, const ConnectionQuestion& question) {
  using namespace connection_explanation;
  const NetworkPolicy network(settings);
  const auto mode = session_mode(settings, question.mode);
  const auto ruling =
      network.decide({question.host, question.port, mode, question.can_prompt, question.command_hosts});
  const bool malformed = ruling.reason == Ruling::Reason::malformed_host;
  const auto host =
      malformed ? Json::parse(shown_entry(question.host)).get<std::string>() : ruling.host.bracketed();
  auto answer = start_explanation(settings, std::format("{}:{}", host, question.port));
  answer["mode"] = name_of(mode);
  answer["near_misses"] = answer["credentials"] = Json::array();
  if (question.mode && mode != *question.mode)
    answer["notes"].push_back(std::format("The settings disable {} mode.", name_of(*question.mode)));
  if (question.web_fetch && settings.startup_blocker() == nullptr)
    return explain_fetch(std::move(answer), settings, question, mode);

  if (!malformed) add_near_misses(answer, settings, network, ruling, question.port);
  const auto reason = reasons.at(static_cast<std::size_t>(ruling.reason));
  if (answer["sandboxed"] == false) {
    answer["notes"].push_back(
        std::format("In the sandbox the decision would be {}: {}.", name_of(ruling.decision), reason));
    return answer;
  }
  answer["decision"] = name_of(ruling.decision);
  answer["reason"] = reason;
  if (ruling.entry != nullptr) answer["entry"] = describe_entry(*ruling.entry);
  if (ruling.reason == Ruling::Reason::strict) answer["entry"] = describe_place(*network.strict());
  if (ruling.reason == Ruling::Reason::managed_only)
    answer["entry"] = describe_place(*network.managed_only());
  if (const auto own = settings.winner("/sandbox/network/httpProxyPort")) {
    answer["notes"].push_back(std::format(
        "{}: httpProxyPort sends HTTP traffic to another proxy, which decides for itself.", own->where()));
  }
  if (ruling.decision == Decision::deny) return answer;

  const auto refusal = check_addresses(answer, network, ruling.host, question);
  if (ruling.decision == Decision::ask) {
    const auto saved = network.saved_rule(question.host);
    answer["dont_ask_again"] = {{"rule", saved.rule}, {"scope", name_of(saved.scope)}};
  } else if (refusal) {
    answer["decision"] = name_of(Decision::deny);
    answer["reason"] = std::format("the name is allowed, but it resolved to {}", refusal->what);
    if (refusal->entry != nullptr) answer["entry"] = describe_entry(*refusal->entry);
  }
  if (!refusal) add_credentials(answer, settings, network, ruling.host);
  return answer;
}

}  // namespace guardfuzz
