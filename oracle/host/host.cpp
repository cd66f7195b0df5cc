#include "oracle/host/host.hpp"

#include <idn2.h>

#include <algorithm>
#include <memory>

#include "oracle/encoding.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

std::optional<std::uint32_t> ipv4_part(std::string_view part) {
  if (part == "0x") return 0;
  if (part.starts_with("0x")) return parse_number<std::uint32_t>(part.substr(2), 16);
  return parse_number<std::uint32_t>(part, part.starts_with('0') ? 8 : 10);
}

bool ends_in_number(std::string_view name) {
  const auto label = name.substr(name.rfind('.') + 1);
  if (label.starts_with("0x"))
    return label.find_first_not_of("0123456789abcdef", 2) == std::string_view::npos;
  return !label.empty() && label.find_first_not_of("0123456789") == std::string_view::npos;
}

// One to four numbers, of which the last fills the remaining bytes.
std::optional<Address> parse_loose_ipv4(std::string_view text) {
  std::uint32_t value = 0;
  for (unsigned bits_left = 32; bits_left > 0; bits_left -= 8) {
    const auto dot = text.find('.');
    const auto part = ipv4_part(text.substr(0, dot));
    const bool last = dot == std::string_view::npos;
    if (!part || std::uint64_t{*part} >> (last ? bits_left : 8) != 0) break;
    if (last) return Address(value | *part);
    value |= *part << (bits_left - 8);
    text.remove_prefix(dot + 1);
  }
  return std::nullopt;
}

std::optional<std::string> to_ascii_name(const std::string& name) {
  if (std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; })) return to_lower(name);
  char* converted = nullptr;
  const int status = idn2_to_ascii_8z(name.c_str(), &converted, IDN2_NONTRANSITIONAL | IDN2_NFC_INPUT);
  const std::unique_ptr<char, decltype(&idn2_free)> owner(converted, idn2_free);
  if (status != IDN2_OK || name.contains('\0')) return std::nullopt;
  return converted;
}

bool is_forbidden_in_host(unsigned char c) {
  return c <= ' ' || c == 0x7F || std::string_view("#%/:<>?@[\\]^|").contains(static_cast<char>(c));
}

Port default_port(std::string_view scheme) {
  if (scheme == "http" || scheme == "ws") return 80;
  if (scheme == "https" || scheme == "wss") return 443;
  return scheme == "ftp" ? 21 : 0;
}

}  // namespace

std::string Host::bracketed() const { return address && !address->is_ipv4() ? "[" + text + "]" : text; }

std::optional<Port> parse_port(std::string_view digits) {
  const auto port = parse_number<Port>(digits, 10);
  return port == 0 ? std::nullopt : port;
}

std::string_view without_brackets(std::string_view host) {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

std::optional<Host> parse_url_host(std::string_view text) {
  if (const auto inner = without_brackets(text); inner.size() != text.size()) {
    const auto address = inner.contains(":") ? Address::parse(inner) : std::nullopt;
    return address ? std::optional(Host::of(*address)) : std::nullopt;
  }
  auto name = to_ascii_name(percent_decode(text));
  if (name && name->ends_with('.')) name->pop_back();
  if (!name || name->empty() || std::ranges::any_of(*name, is_forbidden_in_host)) return std::nullopt;
  if (!ends_in_number(*name)) return Host{std::move(*name)};
  const auto address = parse_loose_ipv4(*name);
  return address ? std::optional(Host::of(*address)) : std::nullopt;
}

std::optional<Endpoint> url_endpoint(std::string_view url, UrlReader reader) {
  std::string text(trim(url));
  if (reader == UrlReader::whatwg) {
    std::erase_if(text, [](char c) { return c == '\t' || c == '\n' || c == '\r'; });
    std::ranges::replace(text, '\\', '/');
  }
  std::string_view rest = text;
  std::string scheme = "http";
  if (const auto colon = rest.find_first_of(":/?#@[");
      colon != std::string_view::npos && rest[colon] == ':') {
    const auto named = to_lower(rest.substr(0, colon));
    if (rest.substr(colon).starts_with(":/") || (reader == UrlReader::whatwg && default_port(named) != 0)) {
      scheme = named;
      rest.remove_prefix(std::min(rest.find_first_not_of('/', colon + 1), rest.size()));
    }
  }
  rest = rest.substr(0, rest.find_first_of("/?#"));
  rest.remove_prefix(rest.rfind('@') + 1);
  const auto colon = rest.find(':', rest.starts_with('[') ? rest.find(']') : 0);
  const auto digits = colon == std::string_view::npos ? "" : rest.substr(colon + 1);
  const auto port = digits.empty() ? default_port(scheme) : parse_number<Port>(digits, 10);
  auto host = parse_url_host(rest.substr(0, colon));
  if (!host || !port) return std::nullopt;
  return Endpoint{std::move(*host), *port};
}

bool is_plain_name(std::string_view name) {
  char before = '.';
  for (const char c : name) {
    const bool word = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (c == '.' ? before == '.' : !word && c != '-' && c != '_') return false;
    before = c;
  }
  return before != '.';
}

std::optional<Host> read_destination(std::string_view written) {
  if (written.size() > longest_destination) return std::nullopt;
  auto bare = without_brackets(written);
  if (bare.contains(':')) {
    const auto address = Address::parse(bare);
    return address ? std::optional(Host::of(*address)) : std::nullopt;
  }
  if (bare.ends_with('.')) bare.remove_suffix(1);
  if (!is_plain_name(bare)) return std::nullopt;
  auto name = to_lower(bare);
  const auto address = ends_in_number(name) ? parse_loose_ipv4(name) : std::nullopt;
  return address ? Host::of(*address) : Host{std::move(name)};
}

}  // namespace guardfuzz
