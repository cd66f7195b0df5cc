#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "oracle/host/host.hpp"

namespace guardfuzz {

// What one reading of a list entry matches.
struct HostPattern {
  std::string host;  // "*", "*.suffix", or a Host's text
  Port port = 0;     // 0 is every port

  [[nodiscard]] bool is_wildcard() const { return host.starts_with('*'); }
  // A wildcard's suffix matches subdomains only, and never an address.
  [[nodiscard]] bool matches_host(const Host& destination) const;
  [[nodiscard]] bool matches(const Host& destination, Port destination_port) const;
  // The entry that means exactly this in either domain list: "[::1]:443".
  [[nodiscard]] std::string text() const;
  // "[::1] on port 443".
  [[nodiscard]] std::string describe() const;

  bool operator==(const HostPattern&) const = default;
};

// Finds a matching pattern in time that depends on the host's labels, not on the number of patterns.
class PatternIndex {
 public:
  // As a port to look up: a pattern matches whatever its port.
  static constexpr int some_port = -1;

  void add(const HostPattern& pattern, std::size_t id);

  // The id of the most specific match. Port 0 finds only patterns for every port.
  [[nodiscard]] std::optional<std::size_t> find(const Host& host, int port) const;
  // Likewise, ignoring wildcards.
  [[nodiscard]] std::optional<std::size_t> find_exact(std::string_view host, int port) const;
  // A pattern that matches every host that `host`, a HostPattern's, does.
  [[nodiscard]] std::optional<std::size_t> find_covering(const std::string& host, int port) const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  using Table = std::unordered_map<std::string, std::map<Port, std::size_t>, Hash, std::equal_to<>>;

  static std::optional<std::size_t> look_up(const Table& table, std::string_view key, int port);

  Table exact_;
  Table suffixes_;  // by what follows the "*"
};

}  // namespace guardfuzz
