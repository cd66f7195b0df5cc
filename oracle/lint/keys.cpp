// Misspelt, misplaced and repeated keys. A key that resembles no known one may be a newer client's.

#include <algorithm>
#include <format>
#include <numeric>

#include "oracle/lint/context.hpp"
#include "oracle/settings/schema.hpp"

namespace guardfuzz::lint {
namespace {

// Drops what people misremember: case, separators, "allowed" for "allow", a plural.
std::string name_skeleton(std::string_view name) {
  auto text = to_lower(name);
  std::erase_if(text, [](char c) { return c == '_' || c == '-' || c == ' '; });
  for (const auto* const word : {"disallowed", "denied", "blocked"}) text = replace_all(text, word, "deny");
  text = replace_all(replace_all(text, "allowed", "allow"), "excluded", "exclude");
  if (text.ends_with('s')) text.pop_back();
  return text;
}

// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  auto previous = older;
  auto row = older;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

// Where each key of the sandbox and permission settings belongs.
const std::map<std::string, std::string>& key_homes() {
  static const auto homes = [] {
    std::map<std::string, std::string> table;
    for (const std::string key : {"sandbox", "permissions", "hooks", "disableAllHooks",
                                  "allowManagedHooksOnly", "allowManagedPermissionRulesOnly"})
      table[key] = "/" + key;
    for (const std::string block : {"/permissions", "/sandbox", "/sandbox/network", "/sandbox/filesystem",
                                    "/sandbox/credentials", "/sandbox/network/tlsTerminate"}) {
      const auto* schema = &settings_schema();
      for (const auto& step : split(block.substr(1), '/')) schema = schema->member(step);
      for (const auto& [key, member] : schema->members) table[key] = child_pointer(block, key);
    }
    table["injectHosts"] = "/sandbox/credentials/envVars/0/injectHosts";
    // Any block may come to have these.
    for (const auto* const key : {"enabled", "disabled", "preset", "windows", "files"}) table.erase(key);
    return table;
  }();
  return homes;
}

void check_unknown_key(Context& context, const Setting& place, const std::string& key,
                       const KeySchema& block) {
  const auto ignored = std::format("Claude Code ignores {}", dotted(place.pointer));
  const auto severity_of = [](const std::string& meant) {
    return is_protection(meant) ? Severity::error : Severity::warning;
  };
  const auto first_step = key.substr(0, key.find('.'));
  if (first_step != key && block.members.contains(first_step)) {
    context.report(
        severity_of(place.pointer.substr(0, place.pointer.rfind('/') + 1) + replace_all(key, ".", "/")),
        place, "misplaced-key", ignored + ": a dot does not nest keys.",
        std::format("Put the rest in an object under \"{}\".", first_step));
    return;
  }
  const auto& homes = key_homes();
  const auto resembles = [&](const auto& known) { return is_misspelling(key, known.first); };
  const auto meant = std::ranges::find_if(block.members, resembles);
  // Only a long name says enough when it is both misspelt and misplaced.
  constexpr std::size_t telling_length = 11;
  auto home = homes.find(key);
  if (home == homes.end() && meant == block.members.end() && key.size() >= telling_length)
    home = std::ranges::find_if(homes, resembles);
  if (home != homes.end()) {
    context.report(severity_of(home->second), place, "misplaced-key",
                   ignored + ": the key belongs elsewhere.",
                   std::format("Move it to {}.", dotted(home->second)));
  } else if (meant != block.members.end()) {
    context.report(severity_of(place.pointer.substr(0, place.pointer.rfind('/') + 1) + meant->first), place,
                   "misspelt-key", std::format("{}: the key is {}.", ignored, meant->first), "",
                   to_text(meant->first));
  }
}

void check_block(Context& context, const Setting& block, const KeySchema& schema) {
  const auto* const each = schema.member("*");
  if (each != nullptr && !each->members.empty()) {
    for (const auto& item : block.items("")) check_block(context, item, *each);
  }
  if (each != nullptr || schema.members.empty() || !block.value->is_object()) return;
  for (const auto& [key, value] : block.value->get_ref<const Json::object_t&>()) {
    const Setting place{block.file, child_pointer(block.pointer, key), &value};
    if (const auto* const known = schema.member(key)) {
      if (!block.pointer.empty() || key == "sandbox" || key == "permissions")
        check_block(context, place, *known);
    } else if (key.find_first_of("_/#$") != 0) {  // such a key is a comment, or is switched off on purpose
      check_unknown_key(context, place, key, schema);
    }
  }
}

}  // namespace

bool is_misspelling(std::string_view written, std::string_view known) {
  if (written.size() > known.size() + 8 || known.size() > written.size() + 4) return false;
  const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
  if (written.empty() || (!same(written.front(), known.front()) && !same(written.back(), known.back())))
    return false;
  if (name_skeleton(written) == name_skeleton(known)) return true;
  const std::size_t slips = known.size() >= 12 ? 2 : 1;
  if (known.size() < 4 ||
      std::max(written.size(), known.size()) - std::min(written.size(), known.size()) > slips)
    return false;
  return edit_distance(to_lower(written), to_lower(known)) <= slips;
}

void check_keys(Context& context, const Setting& file) {
  check_block(context, as_written(file), settings_schema());
  for (const auto& duplicate : file.file->positions.duplicates()) {
    if (duplicate.key.find_first_of("_/#$") == 0 || duplicate.key.empty()) continue;
    context.found.push_back(
        {{.rule = "duplicate-key",
          .message = std::format(
              "This {} is lost: the key comes again at line {}, column {}, and the last one wins.",
              to_text(abbreviate(duplicate.key, 80)), duplicate.kept.line, duplicate.kept.column),
          .advice = "Merge the two.",
          .position = duplicate.lost,
          .subject = {abbreviate(duplicate.key, 80)}},
         is_protection("/" + duplicate.key) ? Severity::error : Severity::warning,
         file.file.get()});
  }
}

}  // namespace guardfuzz::lint
