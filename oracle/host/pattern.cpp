#include "oracle/host/pattern.hpp"

#include <format>

#include "oracle/text.hpp"

namespace guardfuzz {

bool HostPattern::matches_host(const Host& destination) const {
  if (!is_wildcard()) return host == destination.text;
  return host == "*" ||
         (!destination.address && destination.text.ends_with(std::string_view(host).substr(1)));
}

bool HostPattern::matches(const Host& destination, Port destination_port) const {
  return (port == 0 || port == destination_port) && matches_host(destination);
}

std::string HostPattern::text() const {
  const auto written = host.contains(":") ? "[" + host + "]" : host;
  return port == 0 ? written : std::format("{}:{}", written, port);
}

std::string HostPattern::describe() const {
  auto hosts = HostPattern{host}.text();
  if (is_wildcard()) hosts = host == "*" ? "every host" : "subdomains of " + host.substr(2);
  return port == 0 ? hosts + " on every port" : std::format("{} on port {}", hosts, port);
}

void PatternIndex::add(const HostPattern& pattern, std::size_t id) {
  auto& ports = pattern.is_wildcard() ? suffixes_[pattern.host.substr(1)] : exact_[pattern.host];
  ports.emplace(pattern.port, id);
}

std::optional<std::size_t> PatternIndex::look_up(const Table& table, std::string_view key, int port) {
  const auto row = table.find(key);
  if (row == table.end()) return std::nullopt;
  const auto& ports = row->second;
  auto found = port == some_port ? ports.begin() : ports.find(static_cast<Port>(port));
  if (found == ports.end()) found = ports.find(0);
  return found == ports.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::size_t> PatternIndex::find_exact(std::string_view host, int port) const {
  return look_up(exact_, host, port);
}

std::optional<std::size_t> PatternIndex::find(const Host& host, int port) const {
  if (const auto id = find_exact(host.text, port)) return id;
  const std::string_view name = host.address ? std::string_view() : host.text;
  for (auto dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
    if (const auto id = look_up(suffixes_, name.substr(dot), port)) return id;
  }
  return look_up(suffixes_, "", port);
}

// No exact pattern holds a "*", so a wildcard's text can stand in for all the names that it matches.
std::optional<std::size_t> PatternIndex::find_covering(const std::string& host, int port) const {
  return find({host, Address::parse(host)}, port);
}

}  // namespace guardfuzz
