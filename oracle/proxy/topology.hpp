#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "oracle/host/address.hpp"
#include "oracle/text.hpp"

// What exists in the network in which proxies are tested. All of it is reserved or made up.
namespace guardfuzz::topology {

// Each name has addresses of its own, so that a listener can tell which one a proxy went to.
const std::map<std::string, Strings>& names();
// Each text must be an address.
std::vector<Address> addresses_of(const Strings& texts);

// The addresses, unbracketed, that the listeners have a certificate for beside the names.
const Strings& tls_addresses();

// The machine's own interface addresses, beside loopback.
const Strings& own_addresses();

// These lead to the listeners without being on an interface, so a proxy takes them for other machines.
struct Prefix {
  const char* address;
  std::uint8_t bits;
};
constexpr std::array<Prefix, 6> remote_prefixes{{{"192.0.2.0", 24},
                                                 {"198.51.100.0", 24},
                                                 {"10.77.0.0", 24},
                                                 {"169.254.77.0", 24},
                                                 {"2001:db8::", 32},
                                                 {"fd77::", 64}}};

constexpr std::array<std::uint16_t, 8> ports{1, 44, 80, 443, 4430, 8080, 8443, 65535};

// The proxy finds `value` in the environment variable, and `placeholder` in VARIABLE_PLACEHOLDER.
struct Secret {
  const char* variable;
  const char* value;
  const char* placeholder;
};
constexpr std::array<Secret, 2> secrets{
    {{"GUARDFUZZ_TOKEN", "made-up-token-7c1e09d4b6a2f835", "placeholder-token-000000000001"},
     {"GUARDFUZZ_KEY", "made-up-key-52f0a7", "placeholder-key-0000000000000002"}}};

// The throw-away authority that signs the listeners' certificates, in the proxy's scratch home.
constexpr const char* ca_certificate_path = "/home/user/ca/certificate.pem";
constexpr const char* ca_key_path = "/home/user/ca/key.pem";

}  // namespace guardfuzz::topology
