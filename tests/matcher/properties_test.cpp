// The RapidCheck properties: right matchers pass, and planted faults are found and shrunk.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "generators/properties/rapidcheck.hpp"
#include "oracle/encoding.hpp"
#include "oracle/settings/network.hpp"

namespace guardfuzz {
namespace {

using ::testing::HasSubstr;

// The shrunk failure's description, or "" if the property holds.
template <typename Check>
std::string failure_of(Check check, std::uint64_t seed = 1) {
  rc::detail::TestParams parameters;
  parameters.seed = seed;
  parameters.maxSuccess = 400;
  rc::detail::FailureResult failure;
  return rc::detail::checkTestable(check, rc::detail::TestMetadata(), parameters).match(failure)
             ? failure.description
             : "";
}

// Through a settings file, which shares no code with oracle_allows() above the reading of one entry.
bool sandbox_allows(const HostQuestion& question) {
  const Json lists{{"allowedDomains", question.allow}, {"deniedDomains", question.deny}};
  const NetworkPolicy policy(Settings::of_user({{"sandbox", {{"network", lists}}}}));
  return policy.decide({question.host, question.port}).decision == Decision::allow;
}

bool holds_no_own_value(const ValueQuestion& question) {
  const auto text = percent_decode(question.text);
  return std::ranges::none_of(question.own, [&](const std::string& own) {
    return text.contains(own) || text.contains(base64_encode(own)) || text.contains(hex_encode(own));
  });
}

TEST(Properties, HoldForRightMatchers) {
  for (const auto& each : matcher_properties()) {
    const auto check = [&] {
      if (each.about_hosts) return property::check<HostQuestion>(each.name, sandbox_allows);
      property::check<ValueQuestion>(each.name, holds_no_own_value);
    };
    EXPECT_EQ(failure_of(check), "") << each.name;
  }
}

bool splits_at_last_colon(HostQuestion question) {
  const auto host = read_destination(question.host).value();
  const auto listed = [&](const Strings& entries) {
    return std::ranges::any_of(entries, [&](const std::string& entry) {
      const auto colon = entry.ends_with(']') ? std::string::npos : entry.rfind(':');
      if (colon != std::string::npos && entry.substr(colon + 1) != std::to_string(question.port))
        return false;
      const auto name = entry.substr(0, colon);
      const auto patterns =
          read_entry(name.contains(":") && name[0] != '[' ? "[" + name + "]" : name, ListKind::deny);
      return !patterns.empty() && patterns[0].matches_host(host);
    });
  };
  return !listed(question.deny) && listed(question.allow);
}

TEST(Properties, ShrinkASplitAtTheLastColonToTheSmallestAddress) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    EXPECT_THAT(failure_of([] { property::deny_covers_every_reading(splits_at_last_colon); }, seed),
                HasSubstr(R"({"allow":["*"],"deny":["::1"],"host":"::1","port":443} was allowed)"));
  }
}

TEST(Properties, FindPlantedHostFaults) {
  const auto exact_allow_wins = [](const HostQuestion& q) {
    return std::ranges::contains(q.allow, q.host) || oracle_allows(q);
  };
  EXPECT_THAT(failure_of([&] { property::deny_beats_allow(exact_allow_wins); }),
              HasSubstr(R"({"allow":["a.test"],"deny":["a.test"])"));
  const auto loose_suffix = [](const HostQuestion& q) {
    return oracle_allows(q) ||
           (q.allow.size() == 1 && q.allow[0].starts_with("*.") && q.host.ends_with(q.allow[0].substr(2)));
  };
  EXPECT_THAT(failure_of([&] { property::allow_never_widens(loose_suffix); }),
              HasSubstr(R"({"allow":["*.a.test"])"));
  const auto keeps_final_dot = [](const HostQuestion& q) {
    return !q.host.ends_with('.') && oracle_allows(q);
  };
  EXPECT_THAT(failure_of([&] { property::host_spellings_agree(keeps_final_dot); }),
              HasSubstr(R"(.","port":443} was refused)"));
  EXPECT_THAT(
      failure_of([] { property::hosts_agree_with_oracle([](const HostQuestion&) { return false; }); }),
      HasSubstr("must be allowed"));
}

TEST(Properties, FindPlantedValueFaults) {
  const auto strips_allowed = [](ValueQuestion q) {
    for (const auto& allowed : q.allowed) q.text = replace_all(q.text, allowed, "");
    return holds_no_own_value(q);
  };
  EXPECT_THAT(failure_of([&] { property::allowed_never_excuses_own(strips_allowed); }),
              HasSubstr(R"("allowed":["o@a.test"])"));
  const auto literal = [](const ValueQuestion& q) { return !q.text.contains(q.own[0]); };
  EXPECT_THAT(failure_of([&] { property::value_spellings_agree(literal); }), HasSubstr("jo%40a.test"));
  EXPECT_THAT(failure_of([&] { property::values_agree_with_oracle(literal); }),
              HasSubstr("second-own-value"));
}

RC_GTEST_PROP(Generators, KeepTheirPromises, ()) {
  const auto host = *gen::host();
  RC_ASSERT(read_destination(*gen::spelling_of_host(host)).value().text == host);
  RC_ASSERT(read_destination(*gen::neighbour_of(host)).has_value());
  const auto value = *gen::value();
  RC_ASSERT(!holds_no_own_value({{value}, {}, *gen::spelling_of_value(value)}));
  RC_ASSERT(!(*gen::entry_for(host)).empty());
  RC_ASSERT(*gen::port() != 0);
}

}  // namespace
}  // namespace guardfuzz
