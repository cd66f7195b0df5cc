#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "generators/case_source.hpp"
#include "generators/proxy/transforms.hpp"

namespace guardfuzz {

// What a policy may hold that a proxy's own configuration may have no words for.
BOOST_DEFINE_ENUM_CLASS(PolicyPart, ports, deny_list, wildcards, ipv4, ipv6)

// What a proxy implements.
struct ProxyFeatures {
  std::set<Via> protocols{Via::connect, Via::http};
  bool resolve = false;
  bool mask = false;
  std::set<PolicyPart> lacks;

  // From a list of names with commas or spaces between them. Throws Error for an unknown one.
  static ProxyFeatures parse(std::string_view list);
  [[nodiscard]] bool cover(const ProxySeed& seed) const;
  [[nodiscard]] Strings missing() const;
};

// Proxy cases. A seed is one plain destination under one plain policy, over one protocol.
class ProxySource : public CaseSource {
 public:
  ProxySource();

  // Those of one policy are neighbours.
  [[nodiscard]] const std::vector<ProxySeed>& seeds() const { return seeds_; }
  [[nodiscard]] const ProxySeed* find_seed(const std::string& id) const;
  // The simplest seed with the same protocol and the same answer.
  [[nodiscard]] const ProxySeed& control_for(const ProxySeed& seed) const;
  [[nodiscard]] const std::vector<ProxyTransform>& transforms() const { return transforms_; }

  // Each seed with every transform up to `level` that applies, and some pairs that `random_seed` picks.
  // Those with one policy_key() are neighbours.
  [[nodiscard]] std::vector<Recipe> variants(const std::vector<const ProxySeed*>& seeds, Level level,
                                             std::uint64_t random_seed) const;

  static bool changes_policy(const std::string& link);
  // Equal for recipes with the same settings file.
  static std::string policy_key(const Recipe& recipe);
  // The recipe with one more link that drops a run of its policy's entries. Long runs come first, and the
  // runs
  // that came before its last such link are not offered again.
  [[nodiscard]] std::vector<Recipe> trimmed(const Recipe& recipe) const;
  static bool is_drop_link(const std::string& link);

  [[nodiscard]] std::optional<Case> build(const Recipe& recipe) const override;
  [[nodiscard]] std::string hint(const std::string& cause) const override;
  [[nodiscard]] Strings plainer(const std::string& transform) const override;

 private:
  void add_seeds(const TestPolicy& policy);
  [[nodiscard]] std::optional<ProxyCase> draft(const Recipe& recipe) const;

  std::vector<ProxySeed> seeds_;
  std::vector<ProxyTransform> transforms_;
  std::map<std::string, std::size_t> seed_index_;
  std::map<std::string, std::size_t> transform_index_;
};

}  // namespace guardfuzz
