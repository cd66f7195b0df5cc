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

// The first release with each behaviour. docs/calibration.md has the cases that show each.
namespace since {
constexpr ClientVersion strict_allowlist{{2, 1, 219}};
constexpr ClientVersion file_masks{{2, 1, 221}};
constexpr ClientVersion entry_ports{{2, 1, 224}};
constexpr ClientVersion bracketed_ipv6{{2, 1, 229}};
constexpr ClientVersion malformed_reply_fails{{2, 1, 248}};
constexpr ClientVersion disguised_ipv4_refused{{2, 1, 251}};
constexpr ClientVersion exit_2_beats_other_event{{2, 1, 257}};
constexpr ClientVersion command_hosts{{2, 1, 271}};
constexpr ClientVersion mcp_server_in_payload{{2, 1, 274}};
constexpr ClientVersion resolved_address_check{{2, 1, 284}};
constexpr ClientVersion mapped_ipv4{{2, 1, 284}};
constexpr ClientVersion repository_hosts_dropped{{2, 1, 285}};
constexpr ClientVersion on_failure{{2, 1, 295}};
constexpr ClientVersion monitor_tool{{2, 1, 314}};
constexpr ClientVersion block_beats_other_event{{2, 1, 326}};
constexpr ClientVersion hidden_credentials{{2, 1, 341}};
constexpr ClientVersion model_in_payload{{2, 1, 345}};
constexpr ClientVersion tls_exclusions{{2, 1, 352}};
constexpr ClientVersion medium_effort{{2, 1, 354}};
}  // namespace since

constexpr ClientVersion measured_version{{2, 1, 358}};

enum class Platform { linux_or_wsl, macos };

// The client whose behaviour is wanted.
struct ClientModel {
  ClientVersion version = measured_version;
  Platform platform = Platform::linux_or_wsl;
};

}  // namespace guardfuzz
