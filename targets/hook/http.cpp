#include "targets/hook/http.hpp"

#include <utility>  // Asio needs it first

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>

#include "oracle/encoding.hpp"
#include "oracle/host/host.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace hook_http {

namespace http = boost::beast::http;
namespace ip = boost::asio::ip;

constexpr std::size_t body_limit = std::size_t{4} << 20U;

std::vector<ip::tcp::endpoint> loopback_endpoints(const std::string& url) {
  const auto endpoint = url_endpoint(url);
  if (!endpoint || !to_lower(url).starts_with("http://")) return {};
  if (endpoint->host.text == "localhost")
    return {{ip::address_v4::loopback(), endpoint->port}, {ip::address_v6::loopback(), endpoint->port}};
  boost::system::error_code error;
  const auto address = ip::make_address(endpoint->host.text, error);
  if (error || !address.is_loopback()) return {};
  return {{address, endpoint->port}};
}

// Gives up when `timeout` passes. False then.
bool run_for(boost::asio::io_context& context, Seconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  context.restart();
  while (!context.stopped() && std::chrono::steady_clock::now() < deadline) {
    context.run_for(std::chrono::milliseconds(50));
    throw_if_interrupted();
  }
  return context.stopped();
}

std::optional<ip::tcp::socket> connect(boost::asio::io_context& context, const std::string& url,
                                       const SocketMaker& make_socket, Seconds timeout) {
  for (const auto& endpoint : loopback_endpoints(url)) {
    ip::tcp::socket socket(context, endpoint.protocol(),
                           ::dup(make_socket(endpoint.protocol().family()).get()));
    // A server that has hung leaves its queue full, and a connection then waits.
    bool connected = false;
    socket.async_connect(endpoint, [&](const boost::system::error_code& error) { connected = !error; });
    if (!run_for(context, timeout)) return std::nullopt;
    if (connected) return socket;
  }
  return std::nullopt;
}

std::string as_target(std::string_view text) {
  std::string target;
  for (const char c : text) target += c > ' ' && c <= '~' ? std::string(1, c) : percent_encode({&c, 1});
  return target;
}

HttpObservation post(const std::string& url, const std::vector<std::pair<std::string, std::string>>& headers,
                     const Exchange& exchange, const SocketMaker& make_socket) {
  const auto authority =
      url.substr(url.find("//") + 2, url.substr(0, url.find('#')).size() - url.find("//") - 2);
  const auto path_start = std::min(authority.find_first_of("/?"), authority.size());
  const auto path = authority.substr(path_start);
  const auto host = authority.substr(0, path_start);
  http::request<http::string_body> request(
      http::verb::post, (path.starts_with('/') ? "" : "/") + as_target(path), 11, exchange.input);
  request.set(http::field::host, as_target(host.substr(host.rfind('@') + 1)));
  request.set(http::field::content_type, "application/json");
  for (const auto& [name, value] : headers) request.set(as_target(name), value);
  request.keep_alive(false);
  request.prepare_payload();

  boost::beast::flat_buffer buffer;
  http::response_parser<http::string_body> response;
  response.body_limit(body_limit);
  boost::asio::io_context context;
  auto socket = connect(context, url, make_socket, exchange.timeout);
  if (!socket)
    return {context.stopped() ? HttpObservation::Ending::failed : HttpObservation::Ending::timed_out};
  http::async_write(*socket, request, [&](auto /*error*/, auto /*size*/) {
    // A server may answer without reading all of a large body.
    http::async_read(*socket, buffer, response, [](auto /*error*/, auto /*size*/) {});
  });
  if (!run_for(context, exchange.timeout)) return {HttpObservation::Ending::timed_out};
  if (!response.is_done()) return {HttpObservation::Ending::failed};
  return {HttpObservation::Ending::answered, static_cast<int>(response.get().result_int()),
          response.get().body()};
}

}  // namespace hook_http

bool is_loopback_url(const std::string& url) { return !hook_http::loopback_endpoints(url).empty(); }

bool accepts_connections(const std::string& url, const SocketMaker& make_socket) {
  boost::asio::io_context context;
  return hook_http::connect(context, url, make_socket, Seconds(1)).has_value();
}

HttpObservation post_to_hook(const std::string& url,
                             const std::vector<std::pair<std::string, std::string>>& headers,
                             const Exchange& exchange, const SocketMaker& make_socket) {
  return hook_http::post(url, headers, exchange, make_socket);
}

}  // namespace guardfuzz
