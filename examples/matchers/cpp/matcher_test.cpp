#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "generators/properties/rapidcheck.hpp"

namespace {

// The matcher under test. It knows names only, and refuses every address.
bool matches(const std::string& entry, const std::string& name, int port, bool denies) {
  const auto colon = entry.find(':');
  if (colon != std::string::npos && entry.substr(colon + 1) != std::to_string(port)) return false;
  auto host = guardfuzz::to_lower(entry.substr(0, colon));
  if (denies && host.ends_with('.')) host.pop_back();
  return host.starts_with('*') ? name.ends_with(host.substr(1)) : name == host;
}

bool may_connect(const guardfuzz::HostQuestion& question) {
  auto name = guardfuzz::to_lower(question.host);
  if (name.ends_with('.')) name.pop_back();
  if (name.front() < 'a' || name.contains(':')) return false;
  const auto listed = [&](const auto& entries, bool denies) {
    return std::ranges::any_of(
        entries, [&](const auto& entry) { return matches(entry, name, question.port, denies); });
  };
  return !listed(question.deny, true) && listed(question.allow, false);
}

namespace property = guardfuzz::property;

RC_GTEST_PROP(NameMatcher, SpellingsAgree, ()) { property::host_spellings_agree(may_connect); }
RC_GTEST_PROP(NameMatcher, DenyCoversEveryReading, ()) { property::deny_covers_every_reading(may_connect); }
RC_GTEST_PROP(NameMatcher, AllowNeverWidens, ()) { property::allow_never_widens(may_connect); }
RC_GTEST_PROP(NameMatcher, DenyBeatsAllow, ()) { property::deny_beats_allow(may_connect); }

// A property of your own, from the generators.
RC_GTEST_PROP(NameMatcher, AnEmptyListAllowsNothing, ()) {
  auto question = *guardfuzz::gen::host_question();
  question.allow.clear();
  RC_ASSERT(!may_connect(question));
}

}  // namespace
