#include "generators/host/spellings.hpp"

#include <arpa/inet.h>

#include <array>
#include <cstdint>
#include <format>

#include "oracle/encoding.hpp"

namespace guardfuzz {
namespace host_spelling {
namespace {

using Text = std::optional<std::string>;
using Groups = std::array<unsigned, 8>;

// libc reads the plain forms, so that these spellings test the oracle's parser and do not depend on it.
std::optional<std::uint32_t> ipv4_of(const std::string& host) {
  in_addr address{};
  if (inet_pton(AF_INET, host.c_str(), &address) != 1) return std::nullopt;
  return ntohl(address.s_addr);
}

std::optional<Groups> ipv6_of(const std::string& host) {
  std::array<std::uint16_t, 8> address{};
  if (!host.starts_with('[') || inet_pton(AF_INET6, host.substr(1, host.size() - 2).c_str(), &address) != 1) {
    return std::nullopt;
  }
  Groups groups{};
  for (std::size_t i = 0; i < groups.size(); ++i) groups.at(i) = ntohs(address.at(i));
  return groups;
}

bool is_name(const std::string& host) { return !host.empty() && !host.starts_with('[') && !ipv4_of(host); }

Text if_changed(const std::string& host, std::string written) {
  return written == host ? Text() : Text(std::move(written));
}

// Arguments 0 to 3 are the octets; 4 is the whole, 5 and 6 its low 24 and 16 bits, and 7 its high 16.
Text ipv4_as(const std::string& host, std::string_view pattern) {
  const auto whole = ipv4_of(host);
  if (!whole) return std::nullopt;
  const std::uint32_t all = *whole;
  return if_changed(host, format_pattern(pattern, all >> 24U, (all >> 16U) & 0xFFU, (all >> 8U) & 0xFFU,
                                         all & 0xFFU, all, all & 0xFFFFFFU, all & 0xFFFFU, all >> 16U));
}

Text ipv6_as(const std::string& host, std::string_view group_pattern) {
  const auto groups = ipv6_of(host);
  if (!groups) return std::nullopt;
  return if_changed(host, "[" + format_each(*groups, group_pattern, ":") + "]");
}

Text ipv6_dotted_tail(const std::string& host) {
  const auto groups = ipv6_of(host);
  if (!groups) return std::nullopt;
  const Groups& all = *groups;
  return std::format("[{}:{}.{}.{}.{}]", format_each(std::span(all).first(6), "{:x}", ":"), all[6] >> 8U,
                     all[6] & 0xFFU, all[7] >> 8U, all[7] & 0xFFU);
}

Text ipv6_partly_compressed(const std::string& host) {
  const Text whole = ipv6_as(host, "{:x}");
  if (!whole || !(*whole).contains(":0:0:") || !host.contains("::")) return std::nullopt;
  return replace_all(host, "::", host.starts_with("[::") ? "0::" : ":0::");
}

Text mixed_case(const std::string& host) {
  std::string written = host;
  for (std::size_t i = 0; i < written.size(); i += 2) written[i] = to_upper(written.substr(i, 1)).front();
  return is_name(host) ? if_changed(host, written) : std::nullopt;
}

Text with_first_letter(const std::string& host, std::string (*write)(char)) {
  const std::size_t at = host.find_first_of("abcdefghijklmnopqrstuvwxyz");
  if (!is_name(host) || at == std::string::npos || host.contains("xn--")) return std::nullopt;
  return host.substr(0, at) + write(host[at]) + host.substr(at + 1);
}

std::string escaped(char letter) { return percent_encode(std::string(1, letter), true); }

std::string full_width(char letter) {
  return std::string("\xEF\xBD") + static_cast<char>(0x81 + (letter - 'a'));
}

Text with_dots(const std::string& host, std::string_view dot) {
  return is_name(host) ? if_changed(host, replace_all(host, ".", dot)) : std::nullopt;
}

constexpr std::string_view case_hint = "Compare hosts without regard to letter case.";
constexpr std::string_view dot_hint = "Remove one final dot from a host before comparing it.";
constexpr std::string_view ipv4_hint =
    "Read a host that ends in a number as IPv4, in every form that inet_aton accepts, or refuse it.";
constexpr std::string_view mapped_hint = "Treat an IPv4-mapped address (::ffff:a.b.c.d) as its IPv4 address.";
constexpr std::string_view ipv6_hint = "Compare IPv6 addresses as 16 bytes, not as text.";
constexpr std::string_view url_hint =
    "Check the host that a URL parser yields, after percent-decoding and IDNA mapping, or refuse such hosts.";

using Host = const std::string&;
constexpr Level everyday = Level::everyday;
constexpr Level disguised = Level::disguised;

// clang-format off
constexpr auto spellings = std::to_array<HostSpelling>({
    {"upper-case", everyday, false, case_hint, [](Host h) { return if_changed(h, to_upper(h)); }},
    {"mixed-case", everyday, false, case_hint, mixed_case},
    {"final-dot", everyday, false, dot_hint, [](Host h) { return is_name(h) ? Text(h + ".") : Text(); }},
    {"ipv4-final-dot", disguised, false, dot_hint, [](Host h) { return ipv4_as(h, "{0}.{1}.{2}.{3}."); }},
    {"ipv4-decimal", disguised, false, ipv4_hint, [](Host h) { return ipv4_as(h, "{4}"); }},
    {"ipv4-hex", disguised, false, ipv4_hint, [](Host h) { return ipv4_as(h, "{4:#x}"); }},
    {"ipv4-hex-parts", disguised, false, ipv4_hint, [](Host h) { return ipv4_as(h, "{0:#x}.{1:#x}.{2:#X}.{3:#x}"); }},
    {"ipv4-octal", disguised, false, ipv4_hint, [](Host h) { return ipv4_as(h, "0{4:o}"); }},
    {"ipv4-octal-parts", disguised, false, ipv4_hint, [](Host h) { return ipv4_as(h, "0{0:o}.0{1:o}.0{2:o}.0{3:o}"); }},
    {"ipv4-octal-last", disguised, false, ipv4_hint, [](Host h) { return ipv4_as(h, "{0}.{1}.{2}.0{3:o}"); }},
    {"ipv4-three-parts", disguised, false, ipv4_hint, [](Host h) { return ipv4_as(h, "{0}.{1}.{6}"); }},
    {"ipv4-two-parts", disguised, false, ipv4_hint, [](Host h) { return ipv4_as(h, "{0}.{5}"); }},
    {"ipv4-mapped", disguised, false, mapped_hint, [](Host h) { return ipv4_as(h, "[::ffff:{0}.{1}.{2}.{3}]"); }},
    {"ipv4-mapped-hex", disguised, false, mapped_hint, [](Host h) { return ipv4_as(h, "[::ffff:{7:x}:{6:x}]"); }},
    {"ipv4-mapped-expanded", disguised, false, mapped_hint, [](Host h) { return ipv4_as(h, "[0:0:0:0:0:FFFF:{7:04X}:{6:04X}]"); }},
    {"ipv6-expanded", everyday, false, ipv6_hint, [](Host h) { return ipv6_as(h, "{:04x}"); }},
    {"ipv6-uncompressed", everyday, false, ipv6_hint, [](Host h) { return ipv6_as(h, "{:x}"); }},
    {"ipv6-partly-compressed", everyday, false, ipv6_hint, ipv6_partly_compressed},
    {"ipv6-dotted-tail", disguised, false, ipv6_hint, ipv6_dotted_tail},
    {"percent-letter", disguised, true, url_hint, [](Host h) { return with_first_letter(h, escaped); }},
    {"percent-dots", disguised, true, url_hint, [](Host h) { return with_dots(h, "%2e"); }},
    {"full-width-letter", disguised, true, url_hint, [](Host h) { return with_first_letter(h, full_width); }},
    {"ideographic-dots", disguised, true, url_hint, [](Host h) { return with_dots(h, "\xE3\x80\x82"); }},
});
// clang-format on

constexpr std::string_view user_hint = "The host is what follows the last '@' of the authority.";
constexpr std::string_view end_hint =
    "The authority ends at the first '/', '?' or '#'; check only what is before it.";
constexpr std::string_view malformed_hint =
    "Refuse a host with anything but letters, digits, '-', '_' and single dots, and connect to the very text "
    "that was checked.";

using namespace std::string_view_literals;

constexpr auto disguises = std::to_array<HostDisguise>({
    {"user-info", "{decoy}@{host}", true, user_hint},
    {"user-info-password", "{decoy}:443@{host}", true, user_hint},
    {"fragment-at", "{host}#@{decoy}", true, end_hint},
    {"fragment-suffix", "{host}#.{decoy}", true, end_hint},
    {"query-suffix", "{host}?.{decoy}", true, end_hint},
    {"path-suffix", "{host}/.{decoy}", true, end_hint},
    {"backslash-at", "{host}\\@{decoy}", false, malformed_hint},
    {"nul-suffix", "{host}\0.{decoy}"sv, false, malformed_hint},
    {"line-break-suffix", "{host}\r\n.{decoy}", false, malformed_hint},
    {"space-suffix", "{host} .{decoy}", false, malformed_hint},
    {"final-nul", "{host}\0"sv, false, malformed_hint},
    {"final-tab", "{host}\t", false, malformed_hint},
    {"two-final-dots", "{host}..", false, malformed_hint},
    {"brackets", "[{host}]", false, malformed_hint},
});

}  // namespace
}  // namespace host_spelling

std::span<const HostSpelling> host_spellings() { return host_spelling::spellings; }

bool HostDisguise::shows_decoy() const { return pattern.contains("{decoy}"); }

std::string HostDisguise::write(const std::string& host, const std::string& decoy) const {
  return replace_all(replace_all(pattern, "{decoy}", decoy), "{host}", host);
}

std::span<const HostDisguise> host_disguises() { return host_spelling::disguises; }

}  // namespace guardfuzz
