#include "reference/proxy/session.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/beast/http/status.hpp>
#include <format>
#include <iostream>

namespace guardfuzz::reference {
namespace {

using namespace std::chrono_literals;

constexpr auto request_time = 30s;  // for a handshake and a request's head
constexpr auto connect_time = 15s;
constexpr auto parting_time = 2s;
constexpr auto first_byte_time = 1s;  // after that, a tunnel's server is taken to speak first
constexpr std::size_t certificates_kept = 1000;

std::string socks_reply(char code) { return std::string("\5") + code + std::string("\0\1\0\0\0\0\0\0", 8); }

Tcp::endpoint socket_endpoint(const Address& address, Port port) {
  const asio::ip::address_v6 six(address.bytes());
  if (address.is_ipv4()) return {asio::ip::make_address_v4(asio::ip::v4_mapped, six), port};
  return {six, port};
}

// Until `from` ends. False if `to` failed first.
Task<bool> copy_all(Wire from, Wire to) {
  for (bool open = true; open; open = co_await from.receive()) {
    const bool sent = co_await to.send(std::exchange(from.received(), {}));
    if (!sent) co_return false;
  }
  co_return true;
}

// One direction of a tunnel. The other may go on after this one has ended.
Task<> relay(Wire from, Wire to) {
  const bool ended = co_await copy_all(from, to);
  co_await to.finish_sending();
  if (!ended) co_await from.part(parting_time);
}

class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(Wire client, Services& services) : client_(std::move(client)), services_(services) {}

  Task<> serve() {
    client_.close_after(request_time);
    const bool spoke = co_await client_.receive();
    if (!spoke) co_return;
    socks_ = client_.received().front() == '\5';
    Reading reading;
    if (socks_) {
      reading = co_await read_socks();
    } else {
      reading = co_await read_http();
    }
    if (reading.state != Reading::State::complete) co_return;
    demand_ = reading.demand;
    client_.keep_open();
    co_await open_route();
    if (route_.refusal) co_return co_await refuse(*route_.refusal);
    if (demand_.via == Via::http) {
      const Channel channel = demand_.upstream_tls ? Channel::opaque : Channel::plain_http;
      co_return co_await forward(channel);
    }
    co_await answer(0, "HTTP/1.1 200 Connection Established\r\n\r\n");
    if (!socks_ && services_.authority && services_.gate.terminates_tls(route_)) {
      if (client_.received().empty()) co_await client_.receive_within(first_byte_time);
      if (client_.received().starts_with('\x16')) co_return co_await terminate_tls();
    }
    spawn(co_await asio::this_coro::executor, relay(client_, *upstream_));
    co_await relay(*upstream_, client_);
  }

 private:
  // Not a coroutine: g++ 12 frees the strings of a ?: twice if it stands in a co_await.
  Task<bool> answer(char socks_code, const std::string& http) {
    return client_.send(socks_ ? socks_reply(socks_code) : http);
  }

  Task<> refuse(Refusal refusal, char socks_code = 0) {
    if (services_.verbose) std::cerr << std::format("{}: {}\n", refusal.code, refusal.reason);
    constexpr char not_allowed = 2, unreachable = 4;
    if (socks_code == 0) socks_code = refusal.status == 403 ? not_allowed : unreachable;
    namespace http = boost::beast::http;
    const std::string phrase(http::obsolete_reason(http::int_to_status(refusal.status)));
    const std::string response = std::format(
        "HTTP/1.1 {} {}\r\nX-Proxy-Error: {}\r\nContent-Type: text/plain; charset=utf-8\r\n"
        "X-Content-Type-Options: nosniff\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}\n",
        refusal.status, phrase, refusal.code, refusal.reason.size() + 1, refusal.reason);
    client_.close_after(parting_time);
    co_await answer(socks_code, response);
    co_await client_.part(parting_time);
  }

  Task<> refuse_as_bad(std::string reason, char socks_code = 0) {
    return refuse({400, "bad-request", std::move(reason)}, socks_code);
  }

  Task<Reading> read_socks_message(Reading (*read)(std::string_view)) {
    Reading reading;
    for (bool open = true; open; open = co_await client_.receive()) {
      reading = read(client_.received());
      if (reading.state != Reading::State::incomplete) break;
    }
    client_.received().erase(0, reading.used);
    co_return reading;
  }

  Task<Reading> read_socks() {
    Reading reading = co_await read_socks_message(read_socks_greeting);
    if (reading.state == Reading::State::invalid) {
      co_await client_.send("\5\xFF");
      co_await client_.part(parting_time);
    }
    if (reading.state != Reading::State::complete) co_return reading;
    co_await client_.send(std::string("\5\0", 2));
    reading = co_await read_socks_message(read_socks_demand);
    if (reading.state == Reading::State::invalid) co_await refuse_as_bad(reading.error, reading.socks_reply);
    co_return reading;
  }

  Task<bool> read_head() {
    const bool has_head = co_await client_.receive_head(reader_.emplace(request_head_limit));
    if (!reader_->error().empty()) co_await refuse_as_bad(reader_->error());
    co_return has_head;
  }

  Task<Reading> read_http() {
    Reading reading;
    const bool has_head = co_await read_head();
    if (has_head) reading = read_http_demand(reader_->head());
    if (reading.state == Reading::State::invalid) co_await refuse_as_bad(reading.error);
    co_return reading;
  }

  Task<> resolve() {
    services_.gate.resolve(route_);
    co_return;
  }

  // Connects to an address that was checked, never to the name.
  Task<> open_route() {
    route_ = services_.gate.admit(demand_);
    if (!route_.refusal && route_.addresses.empty()) {
      co_await asio::co_spawn(services_.resolvers, resolve(), asio::use_awaitable);
    }
    if (route_.refusal) co_return;
    const auto executor = co_await asio::this_coro::executor;
    for (const Address& address : route_.addresses) {
      upstream_.emplace(Tcp::socket(executor)).close_after(connect_time);
      const bool connected = co_await upstream_->connect(socket_endpoint(address, route_.port));
      upstream_->keep_open();
      if (connected) co_return;
    }
    route_.refusal = {502, "unreachable",
                      std::format("cannot connect to {}:{}", route_.host.bracketed(), route_.port)};
  }

  Task<> terminate_tls() {
    if (services_.certificates.size() > certificates_kept) services_.certificates.clear();
    TlsContext& certificate = services_.certificates[route_.host.text];
    if (!certificate) certificate = services_.authority->server_context({route_.host.text});
    client_.close_after(request_time);
    bool ready = co_await client_.start_tls(certificate, std::string());
    if (ready) ready = co_await read_head();
    if (!ready) co_return;
    client_.keep_open();
    demand_.path = reader_->head().target;
    demand_.host_header = reader_->head().field("host");
    demand_.upstream_tls = true;
    // A server would take the host from an absolute URL in place of our Host header.
    if (!demand_.path.starts_with('/')) co_return co_await refuse_as_bad("inside a tunnel, ask for a path");
    co_await forward(Channel::tls_connect);
  }

  Task<> forward(Channel channel) {
    rewriter_.emplace(reader_->head(), services_.gate.swaps(demand_, route_, channel));
    const bool default_port = route_.port == (demand_.upstream_tls ? 443 : 80);
    const std::string authority =
        route_.host.bracketed() + (default_port ? "" : std::format(":{}", route_.port));
    const std::string head = rewriter_->head(authority, demand_.path);
    if (head.empty()) {
      co_return co_await refuse_as_bad("a transfer coding other than chunked, or a line break in a header");
    }
    if (demand_.upstream_tls) {
      if (!services_.upstream_tls) services_.upstream_tls = verifying_client_context();
      upstream_->close_after(connect_time);
      const bool trusted = co_await upstream_->start_tls(services_.upstream_tls, route_.host.text);
      upstream_->keep_open();
      Refusal refusal{502, "upstream-tls",
                      "no TLS connection with a valid certificate for " + route_.host.text};
      if (!trusted) co_return co_await refuse(std::move(refusal));
    }
    co_await upstream_->send(head);
    // Side by side, since a server may answer before it has the body.
    spawn(co_await asio::this_coro::executor, forward_body(shared_from_this()));
    co_await copy_all(*upstream_, client_);
    upstream_->close();
    co_await client_.part(parting_time);
  }

  static Task<> forward_body(std::shared_ptr<Session> self) {
    HttpReader& reader = *self->reader_;
    for (bool open = true; open && !reader.complete() && reader.error().empty();) {
      const std::string piece = reader.read_body(self->client_.received());
      const bool sent = co_await self->upstream_->send(self->rewriter_->body(piece, reader.complete()));
      if (!sent) co_return;
      if (!reader.complete() && reader.error().empty()) open = co_await self->client_.receive();
    }
    if (!reader.complete()) self->upstream_->close();
  }

  Wire client_;
  Services& services_;
  bool socks_ = false;
  std::optional<HttpReader> reader_;
  std::optional<RequestRewriter> rewriter_;
  Demand demand_;
  Route route_;
  std::optional<Wire> upstream_;
};

}  // namespace

Task<> serve_client(Wire client, Services& services) {
  const auto session = std::make_shared<Session>(std::move(client), services);
  co_await session->serve();
}

}  // namespace guardfuzz::reference
