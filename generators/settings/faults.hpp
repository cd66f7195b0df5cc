#pragma once

#include <string>
#include <vector>

#include "oracle/settings/file.hpp"

namespace guardfuzz {

// A settings file with one hole, "@", and two ways to fill it. In every text, <host>, <other>, <v4>, <v6>
// and <port> stand for made-up values.
struct SettingsFault {
  std::string group;  // "syntax", "type", "key", "entry", "scope", "mask", "hook" or "valid"
  std::string kind;
  std::string variant;  // tells apart the rows of one kind
  std::vector<Scope> scopes;
  std::string text;
  std::string clean;
  std::optional<std::string> faulty;  // empty for a valid file that linters tend to reject
  // A second file that both twins share.
  std::optional<std::pair<Scope, std::string>> beside;
};

std::vector<SettingsFault> entry_faults();
std::vector<SettingsFault> file_faults();

// What the client does with a file of this group, and so what a linter has to check.
std::string settings_group_hint(const std::string& group);

}  // namespace guardfuzz
