#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "oracle/host/pattern.hpp"

namespace guardfuzz {

enum class ListKind { allow, deny };

// How a release of the client reads the domain lists.
enum class EntrySyntax {
  hosts_only,      // an entry is compared as text
  ports,           // the last colon starts a port
  early_brackets,  // bracketed IPv6, and the rules for ambiguous entries
  brackets,        // also, a zone is ignored and an IPv4-mapped address is its IPv4 address
};

// What an entry of allowedDomains or deniedDomains, or the domain of a WebFetch rule, matches.
// Nothing if it is dropped or no destination can equal it; two patterns for an ambiguous deny entry.
std::vector<HostPattern> read_entry(std::string_view entry, ListKind list,
                                    EntrySyntax syntax = EntrySyntax::brackets);

// Whether it has two or more colons and no opening bracket.
bool is_ambiguous_entry(std::string_view entry);

// What an entry of injectHosts matches. It is compared with the canonical destination as text, ignoring
// case, so it has no port and IPv6 is bare and compressed.
std::optional<HostPattern> read_inject_entry(std::string_view entry);

}  // namespace guardfuzz
