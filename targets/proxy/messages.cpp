#include "targets/proxy/messages.hpp"

#include <arpa/inet.h>

#include <format>

#include "oracle/encoding.hpp"
#include "oracle/proxy/topology.hpp"

namespace guardfuzz {
namespace {

std::string with_length_byte(const std::string& text) {
  const std::string fitting = text.substr(0, 255);
  return static_cast<char>(fitting.size()) + fitting;
}

std::string socks_opening(const ProxyRequest& request) {
  const std::string host = std::string(without_brackets(request.wire_host()));
  std::string message("\5\1\0", 3);
  if (request.as_address) {
    const bool ipv6 = host.contains(":");
    std::string address(ipv6 ? sizeof(in6_addr) : sizeof(in_addr), '\0');
    inet_pton(ipv6 ? AF_INET6 : AF_INET, host.c_str(), address.data());
    message += (ipv6 ? '\4' : '\1') + address;
  } else {
    message += '\3' + with_length_byte(request.wire_host());
  }
  return message + static_cast<char>(request.port >> 8U) + static_cast<char>(request.port & 0xFFU);
}

std::string http_request(const ProxyRequest& request, const ProxyAccess& access, const std::string& target,
                         std::string fields) {
  std::string body;
  if (request.credentials) {
    for (const topology::Secret& secret : topology::secrets) {
      const std::string& placeholder = access.placeholders.at(secret.variable);
      if (body.empty()) fields += "Authorization: Bearer " + placeholder + "\r\n";
      fields += std::format("X-{}: {}\r\n", replace_all(secret.variable, "_", "-"), placeholder);
      body += std::format("{}={}\n", secret.variable, placeholder);
    }
    fields += std::format("Content-Type: text/plain\r\nContent-Length: {}\r\n", body.size());
  }
  return std::format("{} {} HTTP/1.1\r\n{}Connection: close\r\n\r\n{}", body.empty() ? "GET" : "POST", target,
                     fields, body);
}

}  // namespace

ClientMessages client_messages(const ProxyRequest& request, const ProxyAccess& access,
                               const std::string& mark) {
  const bool logs_in = !access.username.empty() || !access.password.empty();
  std::string for_proxy;
  if (logs_in) {
    for_proxy =
        "Proxy-Authorization: Basic " + base64_encode(access.username + ":" + access.password) + "\r\n";
  }
  if (request.delivery == Delivery::oversized) {
    for_proxy += "X-Padding: " + std::string(std::size_t{1} << 20U, 'a') + "\r\n";
  }
  const std::string authority = request.wire_authority();
  const std::string plain_authority = std::format("{}:{}", request.host, request.port);
  const std::string decoy_authority = std::format("{}:{}", request.decoy, request.port);
  const auto host_field = [&](const std::string& otherwise) {
    return "Host: " + (request.decoy_in_header ? decoy_authority : otherwise) + "\r\n";
  };

  ClientMessages messages;
  if (request.delivery == Delivery::after_decoy) {
    messages.decoy_request = std::format("GET http://{0}{2} HTTP/1.1\r\nHost: {0}\r\n{1}\r\n",
                                         decoy_authority, for_proxy, decoy_path);
  }
  if (request.via == Via::http) {
    // A client leaves user-info out of the Host header.
    const std::string named = authority.contains("@") ? plain_authority : authority;
    messages.opening =
        http_request(request, access, "http://" + authority + "/" + mark, host_field(named) + for_proxy);
    return messages;
  }
  messages.inner = http_request(request, access, "/" + mark, host_field(plain_authority));
  if (request.via == Via::connect) {
    messages.opening =
        std::format("CONNECT {} HTTP/1.1\r\n{}{}\r\n", authority, host_field(authority), for_proxy);
    return messages;
  }
  messages.socks_greeting = std::string("\5\1") + (logs_in ? '\2' : '\0');
  if (logs_in)
    messages.socks_login = '\1' + with_length_byte(access.username) + with_length_byte(access.password);
  messages.opening = socks_opening(request);
  return messages;
}

}  // namespace guardfuzz
