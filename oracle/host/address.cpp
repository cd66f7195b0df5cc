#include "oracle/host/address.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <format>
#include <span>

#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t ipv4_offset = 12;

Address ipv4_at(const Address::Bytes& bytes, std::size_t offset) {
  std::uint32_t value = 0;
  for (std::size_t i = 0; i < 4; ++i) value = value << 8U | bytes.at(offset + i);
  return Address(value);
}

}  // namespace

Address::Address(std::uint32_t ipv4) {
  bytes_[10] = bytes_[11] = 0xFF;
  for (std::size_t i = 0; i < 4; ++i) bytes_.at(15 - i) = static_cast<std::uint8_t>(ipv4 >> (8 * i));
}

std::optional<Address> Address::parse(std::string_view text) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.contains('\0')) return std::nullopt;
  std::ranges::copy(text, terminated.begin());
  const bool ipv6 = text.contains(':');
  Bytes bytes{};
  if (inet_pton(ipv6 ? AF_INET6 : AF_INET, terminated.data(), bytes.data()) != 1) return std::nullopt;
  return ipv6 ? Address(bytes) : ipv4_at(bytes, 0);
}

bool Address::is_ipv4() const { return *this == ipv4_at(bytes_, ipv4_offset); }

std::string Address::text() const {
  return is_ipv4() ? std::format("{}.{}.{}.{}", bytes_[12], bytes_[13], bytes_[14], bytes_[15]) : ipv6_text();
}

// inet_ntop would write ::1:443 as ::0.1.4.67, which no URL parser does.
std::string Address::ipv6_text() const {
  std::array<unsigned, 8> groups{};
  auto* gap = groups.end();
  auto* gap_end = groups.end();
  for (std::ptrdiff_t i = 0, zeros = 0; i < 8; ++i) {
    groups.at(i) = bytes_.at(2 * i) * 256U + bytes_.at(2 * i + 1);
    zeros = groups.at(i) == 0 ? zeros + 1 : 0;
    if (zeros > 1 && zeros > gap_end - gap) {
      gap_end = groups.begin() + i + 1;
      gap = gap_end - zeros;
    }
  }
  return format_each(std::span(groups.begin(), gap), "{:x}", ":") + (gap == gap_end ? "" : "::") +
         format_each(std::span(gap_end, groups.end()), "{:x}", ":");
}

bool Address::is_in(const Address& network, unsigned bits) const {
  if (network.is_ipv4()) bits += 8 * ipv4_offset;
  const unsigned whole = bits / 8;
  return std::equal(bytes_.begin(), bytes_.begin() + whole, network.bytes_.begin()) &&
         (bits % 8 == 0 || (bytes_.at(whole) ^ network.bytes_.at(whole)) >> (8 - bits % 8) == 0);
}

std::optional<Address> Address::embedded_ipv4() const {
  static const Address six_to_four = *parse("2002::");
  static const Address nat64 = *parse("64:ff9b::");
  static const Address translated = *parse("::ffff:0:0:0");
  static const Address zero = *parse("::");
  if (is_in(six_to_four, 16)) return ipv4_at(bytes_, 2);
  const bool compatible = is_in(zero, 96) && !is_in(zero, 127);
  if (compatible || is_in(nat64, 96) || is_in(translated, 96)) return ipv4_at(bytes_, ipv4_offset);
  return std::nullopt;
}

}  // namespace guardfuzz
