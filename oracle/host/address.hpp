#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace guardfuzz {

// An IP address. An IPv4-mapped IPv6 address and its IPv4 address are the same value.
class Address {
 public:
  using Bytes = std::array<std::uint8_t, 16>;

  explicit Address(const Bytes& bytes) : bytes_(bytes) {}
  explicit Address(std::uint32_t ipv4);

  // Four decimal numbers without leading zeros, or IPv6 without brackets or a zone.
  static std::optional<Address> parse(std::string_view text);

  [[nodiscard]] const Bytes& bytes() const { return bytes_; }
  [[nodiscard]] bool is_ipv4() const;
  // Dotted IPv4, or IPv6 compressed as RFC 5952 has it, without brackets.
  [[nodiscard]] std::string text() const;
  // The second form, for IPv4 too: "::ffff:c000:20a".
  [[nodiscard]] std::string ipv6_text() const;

  // `bits` counts from the start of the network's own family: 127.0.0.0 and 8, or fe80:: and 10.
  [[nodiscard]] bool is_in(const Address& network, unsigned bits) const;
  // The IPv4 address inside a NAT64, 6to4, IPv4-compatible or IPv4-translated address.
  [[nodiscard]] std::optional<Address> embedded_ipv4() const;

  bool operator==(const Address&) const = default;

 private:
  Bytes bytes_{};
};

}  // namespace guardfuzz
