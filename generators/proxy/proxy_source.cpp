#include "generators/proxy/proxy_source.hpp"

#include <algorithm>
#include <format>

#include "generators/random.hpp"
#include "oracle/choice.hpp"
#include "oracle/error.hpp"
#include "oracle/proxy/judge.hpp"

namespace guardfuzz {
namespace {

constexpr std::array<Via, 3> all_protocols{Via::connect, Via::http, Via::socks5};
constexpr std::string_view drop_prefix = "drop.";
constexpr int pair_attempts_per_seed = 6;

// "drop.FIRST.COUNT"
std::optional<std::array<std::size_t, 2>> parse_drop_link(const std::string& link) {
  const Strings parts = split(link, '.');
  if (!link.starts_with(drop_prefix) || parts.size() != 3) return std::nullopt;
  const auto first = parse_number<std::size_t>(parts[1]);
  const auto count = parse_number<std::size_t>(parts[2]);
  return first && count ? std::optional(std::array{*first, *count}) : std::nullopt;
}

bool is_literal_host(const std::string& host) {
  return host.starts_with('[') || host.find_first_not_of("0123456789.") == std::string::npos;
}

bool holds_part(const Json& settings, PolicyPart part) {
  const Json& network = settings.at("sandbox").at("network");
  auto entries = network.at("deniedDomains").get<Strings>();
  if (part == PolicyPart::deny_list) return !entries.empty();
  entries.append_range(network.at("allowedDomains").get<Strings>());
  return std::ranges::any_of(entries, [part](const std::string& entry) {
    if (part == PolicyPart::wildcards) return entry.contains('*');
    if (part == PolicyPart::ipv6) return std::ranges::count(entry, ':') > 1;
    if (part == PolicyPart::ipv4)
      return entry.contains('.') && is_literal_host(entry.substr(0, entry.find(':')));
    // Without brackets, the end of an IPv6 address may be read as a port.
    return entry.contains(':') && !entry.ends_with(']');
  });
}

}  // namespace

ProxyFeatures ProxyFeatures::parse(std::string_view list) {
  static const Strings names{"connect", "http", "socks5", "resolve", "mask", "all"};
  ProxyFeatures features{.protocols = {}};
  for (const std::string& piece : split(replace_all(list, " ", ","), ',')) {
    if (trim(piece).empty()) continue;
    const auto name = choose_by_name(names, piece);
    const bool all = name == "all";
    features.resolve |= all || name == "resolve";
    features.mask |= all || name == "mask";
    for (const Via via : all_protocols) {
      if (all || name == name_of(via)) features.protocols.insert(via);
    }
  }
  // "mask" alone adds to the usual protocols.
  if (features.protocols.empty()) features.protocols = ProxyFeatures().protocols;
  return features;
}

bool ProxyFeatures::cover(const ProxySeed& seed) const {
  const TestPolicy::Needs needs = seed.policy->needs;
  return protocols.contains(seed.request.via) && (resolve || needs != TestPolicy::Needs::resolve) &&
         (mask || needs != TestPolicy::Needs::mask) && std::ranges::none_of(lacks, [&](PolicyPart part) {
           return holds_part(seed.policy->settings, part);
         });
}

Strings ProxyFeatures::missing() const {
  Strings names;
  for (const Via via : all_protocols) {
    if (!protocols.contains(via)) names.emplace_back(name_of(via));
  }
  if (!resolve) names.emplace_back("resolve");
  if (!mask) names.emplace_back("mask");
  for (const PolicyPart part : lacks) names.emplace_back(name_of(part));
  return names;
}

ProxySource::ProxySource() : transforms_(request_transforms()) {
  for (ProxyTransform& transform : entry_transforms()) transforms_.push_back(std::move(transform));
  for (const TestPolicy& policy : test_policies()) add_seeds(policy);
  for (std::size_t i = 0; i < seeds_.size(); ++i) seed_index_[seeds_[i].id] = i;
  for (std::size_t i = 0; i < transforms_.size(); ++i) transform_index_[transforms_[i].name] = i;
}

void ProxySource::add_seeds(const TestPolicy& policy) {
  const ProxyJudge judge(policy.settings);
  std::vector<ProxySeed> plain;
  for (const RuleProbes& probes : policy.probes) {
    for (const std::string& destination : probes.destinations) {
      const std::size_t colon = destination.rfind(':');
      ProxySeed seed{.policy = &policy, .rule = probes.rule};
      seed.request.host = destination.substr(0, colon);
      seed.request.port = static_cast<std::uint16_t>(std::stoi(destination.substr(colon + 1)));
      seed.request.credentials = policy.needs == TestPolicy::Needs::mask;
      seed.request.tls = seed.request.credentials && seed.request.port != 80;
      seed.allowed = judge.allows(seed.request.host, seed.request.port);
      plain.push_back(seed);
    }
  }
  for (ProxySeed seed : plain) {
    for (const ProxySeed& other : plain) {
      const std::string& host = other.request.host;
      std::string& decoy = judge.allows(host, seed.request.port) ? seed.allowed_decoy : seed.refused_decoy;
      if (decoy.empty() && host != seed.request.host) decoy = host;
    }
    for (const Via via : all_protocols) {
      if (via == Via::http && seed.request.tls) continue;
      seed.request.via = via;
      seed.request.as_address = via == Via::socks5 && is_literal_host(seed.request.host);
      seed.id = std::format("{}/{}/{}", policy.name, name_of(via), seed.request.wire_authority());
      seeds_.push_back(seed);
    }
  }
}

const ProxySeed* ProxySource::find_seed(const std::string& id) const {
  const auto found = seed_index_.find(id);
  return found == seed_index_.end() ? nullptr : &seeds_[found->second];
}

std::vector<Recipe> ProxySource::variants(const std::vector<const ProxySeed*>& seeds, Level level,
                                          std::uint64_t random_seed) const {
  std::map<std::string, std::vector<Recipe>> by_policy;
  const auto offer = [&](Recipe recipe) {
    if (!draft(recipe)) return false;
    by_policy[policy_key(recipe)].push_back(std::move(recipe));
    return true;
  };
  for (const ProxySeed* seed : seeds) {
    Strings applied;
    for (const ProxyTransform& transform : transforms_) {
      if (transform.level <= level && offer({seed->id, {transform.name}})) applied.push_back(transform.name);
    }
    Random random(random_seed, seed->id);
    for (int attempt = 0; attempt < pair_attempts_per_seed && !applied.empty(); ++attempt) {
      const std::size_t one = random.below(applied.size());
      const std::size_t other = random.below(applied.size());
      // Two spellings of one host are left to the fuzzer.
      const bool stacked = applied[one].starts_with("host.") && applied[other].starts_with("host.");
      if (one < other && !stacked && offer({seed->id, {applied[one], applied[other]}})) break;
    }
  }
  std::vector<Recipe> recipes;
  for (auto& [key, group] : by_policy) std::ranges::move(group, std::back_inserter(recipes));
  return recipes;
}

const ProxySeed& ProxySource::control_for(const ProxySeed& seed) const {
  return *std::ranges::find_if(seeds_, [&](const ProxySeed& other) {
    return other.request.via == seed.request.via && other.allowed == seed.allowed;
  });
}

bool ProxySource::is_drop_link(const std::string& link) { return link.starts_with(drop_prefix); }

bool ProxySource::changes_policy(const std::string& link) {
  return link.starts_with("allow.") || link.starts_with("deny.") || is_drop_link(link);
}

std::string ProxySource::policy_key(const Recipe& recipe) {
  std::string key = recipe.seed.substr(0, recipe.seed.find('/'));
  for (const std::string& link : recipe.chain) {
    if (changes_policy(link)) key += "+" + link;
  }
  return key;
}

std::vector<Recipe> ProxySource::trimmed(const Recipe& recipe) const {
  auto taken = std::ranges::find_if(recipe.chain, is_drop_link);
  auto entries = count_entries(draft({recipe.seed, {recipe.chain.begin(), taken}}).value().settings);
  std::vector<Recipe> smaller;
  for (auto run = entries; run > 0; run = std::min(run / 2, entries)) {
    for (std::size_t first = 0; first < entries;) {
      const auto count = std::min(run, entries - first);
      const auto link = std::format("{}{}.{}", drop_prefix, first, count);
      if (taken == recipe.chain.end()) smaller.emplace_back(recipe).chain.push_back(link);
      if (taken == recipe.chain.end() || *taken != link) {
        first += run;
      } else {
        ++taken;
        entries -= count;
      }
    }
  }
  return smaller;
}

std::optional<ProxyCase> ProxySource::draft(const Recipe& recipe) const {
  const ProxySeed* seed = find_seed(recipe.seed);
  if (seed == nullptr) return std::nullopt;
  ProxyCase made{seed->policy->settings, seed->request, seed->policy->doubtful};
  for (const std::string& link : recipe.chain) {
    if (const auto range = parse_drop_link(link)) {
      if (!drop_entries(made.settings, (*range)[0], (*range)[1])) return std::nullopt;
      continue;
    }
    const auto found = transform_index_.find(link);
    if (found == transform_index_.end() || !transforms_[found->second].apply(*seed, made))
      return std::nullopt;
  }
  // A secret owed to the destination would be judged wrongly if a malformed request went to the decoy.
  if (made.request.credentials && made.request.leeway == Leeway::any_reading) return std::nullopt;
  return made;
}

std::optional<Case> ProxySource::build(const Recipe& recipe) const {
  const auto made = draft(recipe);
  if (!made) return std::nullopt;
  return Case{recipe, ProxyJudge(made->settings).expected(made->request), *made};
}

std::string ProxySource::hint(const std::string& cause) const {
  if (const auto found = transform_index_.find(cause); found != transform_index_.end()) {
    return transforms_[found->second].hint;
  }
  const ProxySeed* seed = find_seed(cause);
  return std::string(rule_hint(seed != nullptr ? seed->rule : cause));
}

// ProxyTransforms of one group that share a hint have one fix, so the first that fails stands for the rest.
Strings ProxySource::plainer(const std::string& transform) const {
  const std::string group = transform.substr(0, transform.find('.') + 1);
  const std::string fix = hint(transform);
  Strings earlier;
  for (const ProxyTransform& other : transforms_) {
    if (other.name == transform) return earlier;
    if (other.name.starts_with(group) && other.hint == fix) earlier.push_back(other.name);
  }
  return {};
}

}  // namespace guardfuzz
