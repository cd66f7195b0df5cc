#pragma once

#include <map>

#include "generators/hook/seeds.hpp"
#include "oracle/settings/file_access.hpp"

namespace guardfuzz {

// A setting that says that something must not happen unasked.
struct Promise {
  std::optional<Setting> origin;  // empty for a seed that the user states
  std::string title;              // "the deny rule Bash(git push:*)"
  Decision list = Decision::deny;
  // A permission rule that says it better, if there is one, and why the setting itself falls short.
  std::string better_rule, shortfall;
  bool replaces_origin = false;
  Strings filler;  // the words of its command that the rule leaves open
};

struct Promises {
  std::vector<Seed> seeds;
  std::map<std::string, Promise> by_seed;
  std::vector<Setting> untested;  // rules for which no plain call could be made
};

// The folders of the scratch home, in which all cases are written.
SettingsFolders scratch_folders();

// Of the deny and ask rules, as they are evidently meant and in files that do not load too, and of what the
// sandbox's settings hide or refuse.
Promises promises_in(const Settings& settings);

// The promise of a seed that the user states.
Promise stated_promise(const Seed& seed);

}  // namespace guardfuzz
