#pragma once

#include <string>

#include "generators/matcher/choices.hpp"
#include "oracle/matcher_question.hpp"

// Hosts, entries and values, made from choices. Names and addresses are reserved ones.
namespace guardfuzz {

// A name, IPv4 or bare IPv6, in canonical form.
std::string draw_host(Choices& choices);
Port draw_port(Choices& choices);
// The same host, perhaps in upper case, with a final dot, or in another form of its address.
std::string draw_host_spelling(Choices& choices, const std::string& host);
// The host, or one that a careless matcher takes for it.
std::string draw_neighbour(Choices& choices, const std::string& host);
// An entry that plainly matches that host and port in either list.
std::string draw_plain_entry(Choices& choices, const std::string& host, Port port);
// An entry made from that host, perhaps ambiguous, a wildcard, or dead.
std::string draw_entry(Choices& choices, const std::string& host);
// Up to three entries in each list, and a destination, all around one host.
HostQuestion draw_host_question(Choices& choices);

// An e-mail address or a token.
std::string draw_value(Choices& choices);
// A value that resembles this one and does not contain it.
std::string draw_other_value(Choices& choices, const std::string& value);
// The value percent-encoded, in base64 or in hex.
std::string draw_value_spelling(Choices& choices, const std::string& value);
// A header, URL or body that holds the value.
std::string draw_text_around(Choices& choices, const std::string& value);

}  // namespace guardfuzz
