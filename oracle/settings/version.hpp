#pragma once

#include <array>
#include <compare>
#include <string>
#include <string_view>

#include "oracle/host/entry.hpp"

namespace guardfuzz {

// A release of Claude Code.
struct ClientVersion {
  std::array<unsigned, 3> numbers{};

  // "2.1.358", also with a leading "v" or as `claude --version` prints it. Throws Error otherwise.
  static ClientVersion parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  [[nodiscard]] EntrySyntax entry_syntax() const;

  auto operator<=>(const ClientVersion&) const = default;
};

// The first release with each behaviour.
namespace since {
constexpr ClientVersion strict_allowlist{{2, 1, 219}};
constexpr ClientVersion file_masks{{2, 1, 221}};
constexpr ClientVersion entry_ports{{2, 1, 224}};
constexpr ClientVersion bracketed_ipv6{{2, 1, 229}};
constexpr ClientVersion command_hosts{{2, 1, 271}};
constexpr ClientVersion resolved_address_check{{2, 1, 284}};
constexpr ClientVersion repository_hosts_dropped{{2, 1, 285}};
constexpr ClientVersion on_failure{{2, 1, 295}};
constexpr ClientVersion hidden_credentials{{2, 1, 341}};
}  // namespace since

constexpr ClientVersion measured_version{{2, 1, 358}};

enum class Platform { linux_or_wsl, macos };

// The client whose behaviour is wanted.
struct ClientModel {
  ClientVersion version = measured_version;
  Platform platform = Platform::linux_or_wsl;
};

}  // namespace guardfuzz
