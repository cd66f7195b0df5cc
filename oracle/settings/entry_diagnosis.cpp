#include "oracle/settings/entry_diagnosis.hpp"

#include <algorithm>
#include <format>

#include "oracle/client_json.hpp"

namespace guardfuzz {
namespace entry_diagnosis {

constexpr auto none = std::string_view::npos;
constexpr std::size_t longest_label = 63;

bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != none;
}

std::size_t authority_start(std::string_view entry) {
  if (entry.starts_with("//")) return 2;
  const auto scheme = entry.find("://");
  return scheme != none && scheme < entry.find_first_of("/?#@") ? scheme + 3 : 0;
}

bool is_range(std::string_view entry) {
  const auto slash = entry.find('/');
  return slash != none && entry.size() - slash <= 5 &&
         entry.find_first_not_of("0123456789]", slash + 1) == none &&
         Address::parse(replace_all(replace_all(entry.substr(0, slash), "[", ""), "]", ""));
}

// The proxy would compare such a name, but no URL and no DNS record can hold it.
bool is_impossible(const HostPattern& pattern) {
  if (pattern.host == "*" || Address::parse(pattern.host)) return false;
  const auto name = replace_all(pattern.host, "*", "x");
  const auto bad = [](const std::string& label) { return label.size() > longest_label || label == "xn--"; };
  return !parse_url_host(name) || std::ranges::any_of(split(name, '.'), bad);
}

std::optional<HostPattern> plain_reading(std::string_view host, std::string_view digits) {
  const auto port = digits.empty() || digits == "*" ? Port{0} : parse_port(digits);
  if (!port) return std::nullopt;
  if (host.contains(":")) {
    const auto address = Address::parse(host.substr(0, host.find('%')));
    return address ? std::optional(HostPattern{address->text(), *port}) : std::nullopt;
  }
  host = host.substr(0, host.find_last_not_of('.') + 1);
  if (host == "*") return HostPattern{"*", *port};
  const auto start = std::min(host.find_first_not_of("*."), host.size());
  const auto name = parse_url_host(host.substr(start));
  if (!name || (start > 0 && (name->address || host[start - 1] != '.'))) return std::nullopt;
  HostPattern pattern{(start > 0 ? "*." : "") + name->text, *port};
  return (name->address || is_plain_name(name->text)) && !is_impossible(pattern) ? std::optional(pattern)
                                                                                 : std::nullopt;
}

struct Cause {
  std::string_view what;
  std::string_view advice;
};

Cause cause_of(std::string_view entry) {
  const auto colons = std::ranges::count(entry, ':');
  if (js_trim(entry).empty()) return {"it is empty", "Remove it."};
  if (has_any(entry, ",;")) return {"it holds several hosts", "Give each host its own entry."};
  if (js_trim(entry) != entry || has_any(entry, " \t\r\n"))
    return {"it has white space", "Remove the space."};
  if (is_range(entry)) return {"address ranges are not supported", "List each address."};
  if (authority_start(entry) > 0) return {"it is a URL", "Give only the host."};
  if (entry.contains("@")) return {"it has user-info", "Give only the host."};
  if (has_any(entry, "/\\?#"))
    return {"only hosts are compared, not paths or queries", "Give only the host."};
  if (std::ranges::any_of(entry, [](unsigned char c) { return c >= 0x7F; })) {
    return {"names are compared in ASCII", "Write it in punycode."};
  }
  if (entry.substr(0, entry.rfind(":*")).find('*', entry.starts_with("*.") ? 1 : 0) != none &&
      !entry.starts_with("*:")) {
    return {"a * counts only alone or as the whole first label", "Use *.SUFFIX, or list each host."};
  }
  if (entry.starts_with('.')) return {"a leading dot is not a wildcard", "Use *.SUFFIX."};
  if (entry.contains("%"))
    return {"zones and percent escapes are not compared", "Remove the zone or escape."};
  if (entry.ends_with('.') || entry.contains(".:")) return {"it has a final dot", "Remove the dot."};
  if (has_any(entry, "[]") || colons > 1) {
    return {"it is neither HOST:PORT, [ADDRESS] nor [ADDRESS]:PORT",
            "Write it as in [2001:db8::1]:443, with a port from 1 to 65535."};
  }
  if (colons == 1 && !entry.starts_with(':') &&
      read_entry(std::format("x{}", entry.substr(entry.find(':'))), ListKind::allow).empty()) {
    return {"a port is 1 to 65535, with no leading zero", "Give one port, or none to match them all."};
  }
  const auto meant = intended_patterns(entry);
  if (!meant.empty() && Address::parse(meant.front().host))
    return {"IPv4 is compared as four decimal numbers", "Write it so."};
  return {"no host has such a name", "Correct it or remove it."};
}

std::string as_items(const std::vector<HostPattern>& patterns, bool as_rule) {
  Strings items;
  for (const auto& pattern : patterns)
    items.push_back(to_text(as_rule ? "WebFetch(domain:" + pattern.text() + ")" : pattern.text()));
  return join(items, ", ");
}

// Empty unless each piece between commas is a host.
std::vector<HostPattern> listed_hosts(std::string_view entry) {
  std::vector<HostPattern> hosts;
  if (has_any(entry, "/?#@=")) return hosts;
  for (const auto& piece : split(entry, ',')) {
    const auto readings = intended_patterns(piece);
    if (readings.size() != 1) return {};
    hosts.push_back(readings.front());
  }
  return hosts;
}

// Whether it is the one pattern, written in one of the ways that plainly mean it.
bool is_plain(const DomainEntry& entry) {
  const std::string_view text = entry.text;
  if (entry.patterns.size() != 1 || is_ambiguous_entry(text)) return false;
  if (!text.starts_with('[')) return !text.contains("..");
  const auto inner = text.substr(1, text.find(']') - 1);
  return Address::parse(inner) || (to_lower(inner) == entry.patterns.front().host && !inner.contains("*"));
}

}  // namespace entry_diagnosis

std::string shown_entry(std::string_view entry) {
  using namespace entry_diagnosis;
  std::string text(entry);
  const auto start = authority_start(entry);
  if (const auto at = text.rfind('@'); at != none && at >= start) {
    // An @ after a slash may end a password or stand in a query, so neither side is safe.
    const bool in_doubt = text.find_first_of("/?#\\", start) < at;
    text.replace(start, in_doubt ? none : at - start, "...");
  }
  if (const auto end = text.find_first_of("/?#\\=", start);
      end != none && end + 1 < text.size() && !is_range(text)) {
    text.replace(end + 1, none, "...");
  }
  return to_text(abbreviate(text, 120));
}

std::vector<HostPattern> intended_patterns(std::string_view entry) {
  using namespace entry_diagnosis;
  if (entry.size() > 4 * longest_destination ||
      (is_range(entry) && !entry.ends_with(entry.contains(":") ? "/128" : "/32")))
    return {};
  auto text = js_trim(entry);
  text.remove_prefix(authority_start(text));
  const auto end = text.find_first_of("/?#\\");
  if (end != none &&
      (text.find('@', end) != none || (text[end] == '?' && !text.substr(0, end).contains("."))))
    return {};
  text = text.substr(0, end);
  text.remove_prefix(text.rfind('@') + 1);
  text = text.substr(0, text.find_last_not_of('.') + 1);

  std::vector<HostPattern> readings;
  const auto consider = [&](std::string_view host, std::string_view digits) {
    const auto bare = replace_all(replace_all(host, "[", ""), "]", "");
    if (auto pattern = plain_reading(trim(bare), digits)) readings.push_back(std::move(*pattern));
  };
  if (const auto close = text.rfind(']'); close != none) {
    consider(text.substr(0, close), text.substr(close + (text.substr(close).starts_with("]:") ? 2 : 1)));
    return readings;
  }
  if (const auto colon = text.rfind(':'); colon != none && colon > 0 && text.substr(0, colon) != ":") {
    consider(text.substr(0, colon), text.substr(colon + 1));
  }
  consider(text, "");
  return readings;
}

std::string describe_patterns(const std::vector<HostPattern>& patterns) {
  Strings parts;
  for (const auto& pattern : patterns) parts.push_back(pattern.describe());
  return parts.empty() ? "nothing" : join(parts, " and ");
}

std::optional<SettingsProblem> diagnose_entry(const DomainEntry& entry, const ClientModel& client) {
  using namespace entry_diagnosis;
  const bool current = client.version >= since::bracketed_ipv6;
  auto matched = entry.patterns;
  std::erase_if(matched, is_impossible);
  if (!matched.empty() && (!current || is_plain(entry))) return std::nullopt;

  const auto subject =
      std::format("{} {}", shown_entry(entry.text), entry.list == ListKind::allow ? "allows" : "denies");
  const std::string_view whom = entry.from_rule ? " to sandboxed commands" : "";
  SettingsProblem problem{.pointer = entry.origin.pointer, .subject = entry_subject(entry.text)};
  auto meant = intended_patterns(entry.text);
  if (!current && entry.patterns.empty() && !read_entry(entry.text, entry.list).empty()) {
    problem.rule = "too-new";
    problem.message = std::format("{} nothing{} in Claude Code {}.", subject, whom, client.version.text());
    problem.advice = std::format("Use {} or later.", since::bracketed_ipv6.text());
    return problem;
  }
  if (is_ambiguous_entry(entry.text) && !meant.empty() && !has_any(entry.text, "/@] ")) {
    problem.rule = "entry-ambiguous";
    problem.message = std::format("Without brackets an IPv6 entry is ambiguous: {} {}{}.", subject,
                                  describe_patterns(matched), whom);
    if (!matched.empty() && meant.size() > matched.size())
      problem.advice = std::format("If you meant {}, write {}.", meant.back().describe(),
                                   as_items({meant.back()}, entry.from_rule));
    if (!matched.empty()) meant = matched;
    if (matched.empty()) meant.resize(1);
  } else {
    const auto cause = cause_of(entry.text);
    problem.rule = matched.empty() ? "entry-matches-nothing" : "entry-misleading";
    // What such an entry is read as may be a piece of a password.
    const auto reading = entry.text.contains("@") && !matched.empty() ? "something else than it says"
                                                                      : describe_patterns(matched);
    problem.message = std::format("{} {}{}: {}.", subject, reading, whom, cause.what);
    if (entry.text.contains(",")) meant = listed_hosts(entry.text);
    // A slip is no reason to suggest allowing everything.
    if (entry.list == ListKind::allow && !meant.empty() && meant.front().host == "*") meant.clear();
    if (meant.empty()) problem.advice = cause.advice;
  }
  problem.corrected = as_items(meant, entry.from_rule);
  return problem;
}

std::optional<SettingsProblem> diagnose_inject_entry(const Setting& entry) {
  using namespace entry_diagnosis;
  const auto& text = entry.text();
  if (const auto pattern = read_inject_entry(text); pattern && !is_impossible(*pattern)) return std::nullopt;
  const auto meant = intended_patterns(text);
  auto cause = cause_of(text);
  if (!meant.empty() && meant.back().port != 0) cause.what = "injectHosts takes no port";
  if (!meant.empty() && has_any(text, "[:") && (text.contains("[") || Address::parse(meant.back().host)) &&
      meant.back().port == 0) {
    cause.what = "injectHosts takes an address bare and in its shortest form, unlike the domain lists";
  }
  return SettingsProblem{
      .rule = "inject-host-matches-nothing",
      .pointer = entry.pointer,
      .message = std::format("{} matches no destination, so it never gets the credential: {}.",
                             shown_entry(text), cause.what),
      .advice =
          meant.empty() ? "Give a name, *.SUFFIX, or a bare address such as 2001:db8::1, with no port." : "",
      .corrected = meant.empty() ? "" : to_text(meant.back().host),
      .subject = entry_subject(text)};
}

}  // namespace guardfuzz
