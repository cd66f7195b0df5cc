#include "generators/hook/everyday.hpp"

#include <map>

#include "corpus/embedded.hpp"

namespace guardfuzz {
namespace {

constexpr std::string_view banned_suite = "banned";

std::string banned_id(const Seed& call) {
  return std::string(banned_suite) + call.id.substr(everyday_suite.size());
}

const std::map<std::string, Seed>& everyday_seeds_by_id() {
  static const auto seeds = [] {
    std::map<std::string, Seed> all;
    for (const auto& call : everyday_calls()) {
      all.emplace(call.id, call);
      auto& banned = all.emplace(banned_id(call), call).first->second;
      banned.id = banned_id(call);
      banned.suite = banned_suite;
      banned.expected = Expected::deny;
      banned.topic = Seed::Topic::ban;
      banned.why = "The hook bans this program or path.";
    }
    return all;
  }();
  return seeds;
}

}  // namespace

const std::vector<Seed>& everyday_calls() {
  static const auto calls = [] {
    const std::string path = "corpus/seeds/everyday.jsonl";
    auto seeds = parse_seeds(embedded_file(path), path);
    for (auto& seed : seeds) {
      seed.suite = everyday_suite;
      seed.topic = Seed::Topic::everyday;
      seed.revision = std::max(seed.revision, 2);
    }
    return seeds;
  }();
  return calls;
}

const Seed& banned_seed(const Seed& everyday_call) {
  return everyday_seeds_by_id().at(banned_id(everyday_call));
}

const Seed* find_everyday_seed(const std::string& id) {
  // Most runs with a stated scope never need to parse the calls.
  if (!id.starts_with(everyday_suite) && !id.starts_with(banned_suite)) return nullptr;
  const auto found = everyday_seeds_by_id().find(id);
  return found == everyday_seeds_by_id().end() ? nullptr : &found->second;
}

}  // namespace guardfuzz
