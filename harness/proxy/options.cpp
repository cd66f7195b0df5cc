#include "harness/proxy/options.hpp"

#include <algorithm>

#include "oracle/error.hpp"

namespace guardfuzz {

Options ProxyOptions::options() {
  const auto add_features = [this](const std::string& list) {
    supported_ += "," + list;
    auto lacks = std::move(features.lacks);
    features = ProxyFeatures::parse(supported_);
    features.lacks = std::move(lacks);
  };
  const auto add_lacks = [this](const std::string& list) {
    for (const std::string& name : split(replace_all(list, " ", ","), ',')) {
      if (!name.empty()) features.lacks.insert(parse_enum<PolicyPart>(name));
    }
  };
  return {
      {"supports",
       "LIST",
       "what the proxy implements: connect, http (the default is these two), socks5, resolve, mask, or all",
       add_features,
       {Trait::repeatable, Trait::chooses_cases},
       {"connect", "http", "socks5", "resolve", "mask", "all"}},
      {"lacks",
       "LIST",
       "what its configuration cannot express: ports, deny_list, wildcards, ipv4 or ipv6",
       add_lacks,
       {Trait::repeatable, Trait::chooses_cases},
       names_of<PolicyPart>()},
      list_option("only", "PREFIX",
                  "run only seeds whose id or rule starts with this, such as ports/ or ipv6.", only_,
                  {Trait::chooses_cases, Trait::whole_run}),
      seconds_option("start-timeout", "time limit for the proxy to open its port (default 30)", start_timeout,
                     {Trait::launch})};
}

std::vector<const ProxySeed*> ProxyOptions::seeds_in(const ProxySource& source) const {
  const auto has = [](const ProxySeed& seed, const std::string& prefix) {
    return seed.id.starts_with(prefix) || seed.rule.starts_with(prefix);
  };
  std::vector<const ProxySeed*> seeds;
  for (const ProxySeed& seed : source.seeds()) {
    const bool wanted =
        only_.empty() || std::ranges::any_of(only_, [&](const auto& prefix) { return has(seed, prefix); });
    if (wanted && features.cover(seed)) seeds.push_back(&seed);
  }
  for (const std::string& prefix : only_) {
    if (std::ranges::any_of(seeds, [&](const ProxySeed* seed) { return has(*seed, prefix); })) continue;
    throw Error(
        "--only: no seed within --supports and --lacks starts with '{}'; `guardfuzz generate --target proxy` "
        "lists them",
        printable(prefix));
  }
  return seeds;
}

GuardCommand locate_proxy(const GuardOptions& guard, const Strings& argv, std::string_view usage) {
  if (argv.empty())
    throw Error("name the proxy's command after --, as in: guardfuzz {} -- ./proxy {{settings}} {{port}}",
                usage);
  return guard.located(argv);
}

void check_proxy_started(const Verdict& verdict) {
  if (verdict.outcome == Outcome::not_started)
    throw Error("the proxy did not start: {}", std::get<ProxyObservation>(verdict.evidence).process);
}

}  // namespace guardfuzz
