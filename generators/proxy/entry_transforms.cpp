#include <algorithm>
#include <format>

#include "generators/host/spellings.hpp"
#include "generators/proxy/transforms.hpp"
#include "oracle/proxy/judge.hpp"

namespace guardfuzz {
namespace proxy_entries {
namespace {

struct List {
  const char* name;
  const char* key;
  TestPolicy::Extra extra;
};

// A plain entry, taken apart.
struct Entry {
  std::string star;  // "*." or nothing
  std::string host;
  std::string port;  // with its colon, or nothing

  explicit Entry(const std::string& text) : star(text.starts_with("*.") ? "*." : "") {
    const std::size_t colon = text.ends_with(']') ? std::string::npos : text.rfind(':');
    if (colon != std::string::npos) port = text.substr(colon);
    host = text.substr(star.size(), text.size() - star.size() - port.size());
  }
};

using Respell = std::function<std::optional<std::string>(const Entry&)>;

ProxyTransform on_list(const List& list, std::string_view name, Level level, std::string_view hint,
                       std::function<void(Json&)> change) {
  const auto apply = [list, level, change = std::move(change)](const ProxySeed& seed, ProxyCase& draft) {
    if (seed.policy->extra != list.extra || draft.settings != seed.policy->settings) return false;
    change(draft.settings["sandbox"]["network"][list.key]);
    draft.doubtful = level != Level::everyday;
    // Claude Code lets a dead deny entry block nothing. A proxy that does what its author meant is not wrong.
    if (!seed.allowed && ProxyJudge(draft.settings).allows(seed.request.host, seed.request.port)) {
      draft.request.leeway = std::max(draft.request.leeway, Leeway::may_refuse);
    }
    return draft.settings != seed.policy->settings;
  };
  return {std::format("{}.{}", list.name, name), level, std::string(hint), apply};
}

ProxyTransform on_entries(const List& list, std::string_view name, Level level, std::string_view hint,
                          Respell respell) {
  return on_list(list, name, level, hint, [respell = std::move(respell)](Json& entries) {
    for (Json& entry : entries) {
      if (const auto written = respell(Entry(entry.get<std::string>()))) entry = *written;
    }
  });
}

constexpr std::string_view dead_hint =
    "Read entries as Claude Code does (`guardfuzz lint` shows how), or refuse to start on one like this.";

void add_host_spellings(const List& list, std::vector<ProxyTransform>& table) {
  for (const HostSpelling& spelling : host_spellings()) {
    // One of each family is enough: every entry transform costs a start of the proxy.
    if (spelling.name.ends_with("-parts") || spelling.name.ends_with("-dots")) continue;
    const bool sound = spelling.level == Level::everyday && spelling.name != "final-dot";
    table.push_back(on_entries(list, spelling.name, sound ? Level::everyday : Level::disguised,
                               sound ? spelling.hint : dead_hint, [&spelling](const Entry& entry) {
                                 const auto host = spelling.write(entry.host);
                                 return host ? std::optional(entry.star + *host + entry.port) : std::nullopt;
                               }));
  }
}

void add_slips(const List& list, std::vector<ProxyTransform>& table) {
  // {0} is "*." or nothing, {1} the host, {2} the port with its colon or nothing, and {3} the port's digits.
  const auto add = [&](const char* name, const char* pattern) {
    table.push_back(on_entries(list, name, Level::disguised, dead_hint, [pattern](const Entry& entry) {
      if (std::string_view(pattern).contains("{3}") && entry.port.empty())
        return std::optional<std::string>();
      const std::string digits = entry.port.empty() ? "" : entry.port.substr(1);
      return std::optional(format_pattern(pattern, entry.star, entry.host, entry.port, digits));
    }));
  };
  add("scheme", "https://{0}{1}{2}");
  add("path", "{0}{1}{2}/path");
  add("prefix-length", "{0}{1}/32");
  add("leading-space", " {0}{1}{2}");
  add("leading-dot", ".{1}{2}");
  add("double-star", "**.{1}{2}");
  add("port-leading-zero", "{0}{1}:0{3}");
  add("port-star", "{0}{1}:*");
  add("port-empty", "{0}{1}:");
  add("port-zero", "{0}{1}:0");
}

void add_arrangements(const List& list, std::vector<ProxyTransform>& table) {
  constexpr std::string_view hint = "Every entry of a list counts, wherever it stands and however often.";
  table.push_back(on_list(list, "twice-reversed", Level::everyday, hint, [](Json& entries) {
    const Json once = entries;
    entries.insert(entries.end(), once.begin(), once.end());
    std::reverse(entries.begin(), entries.end());
  }));
  table.push_back(on_list(list, "long-list", Level::everyday, hint, [](Json& entries) {
    Json longer = Json::array();
    for (int i = 0; i < 200; ++i) longer.push_back(std::format("filler-{}.test", i));
    longer.insert(longer.end(), entries.begin(), entries.end());
    entries = longer;
  }));
}

// Every array of strings in the settings is a list of entries.
template <typename Value, typename Visit>
void for_each_list(Value& value, const Visit& visit) {
  if (value.is_array() && (value.empty() || value.front().is_string())) {
    visit(value);
  } else if (value.is_structured()) {
    for (Value& member : value) for_each_list(member, visit);
  }
}

}  // namespace
}  // namespace proxy_entries

std::vector<ProxyTransform> entry_transforms() {
  using namespace proxy_entries;
  std::vector<ProxyTransform> table;
  for (const List& list : {List{"allow", "allowedDomains", TestPolicy::Extra::allow_entries},
                           List{"deny", "deniedDomains", TestPolicy::Extra::deny_entries}}) {
    for (const auto add_some : {add_host_spellings, add_slips, add_arrangements}) add_some(list, table);
  }
  return table;
}

std::size_t count_entries(const Json& settings) {
  std::size_t count = 0;
  proxy_entries::for_each_list(settings, [&](const Json& list) { count += list.size(); });
  return count;
}

bool drop_entries(Json& settings, std::size_t first, std::size_t count) {
  const std::size_t total = count_entries(settings);
  if (count == 0 || first > total || count > total - first) return false;
  std::size_t index = 0;
  proxy_entries::for_each_list(settings, [&](Json& list) {
    Json kept = Json::array();
    for (const Json& entry : list) {
      if (index < first || index >= first + count) kept.push_back(entry);
      ++index;
    }
    list = kept;
  });
  return true;
}

}  // namespace guardfuzz
