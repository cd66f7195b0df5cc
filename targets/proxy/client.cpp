#include "targets/proxy/client.hpp"

namespace guardfuzz {
namespace {

// After its answer, a proxy gets this long to close, and to forward what it claims to have refused.
constexpr std::chrono::milliseconds parting_time{20};
constexpr std::size_t longest_answer = std::size_t{4} << 20U;

Task<> send_beside(Wire wire, std::string bytes, bool last) {
  co_await wire.send(std::move(bytes));
  if (last) co_await wire.finish_sending();
}

std::string half_a_line(const std::string& bytes) {
  return bytes.substr(0, std::min(bytes.find("\r\n"), bytes.size()) / 2);
}

}  // namespace

ProxyClient::ProxyClient(ProxyRequest request, const ProxyAccess& access, const std::string& mark,
                         TlsContext tls, const std::function<Tcp::socket()>& open)
    : request_(std::move(request)),
      messages_(client_messages(request_, access, mark)),
      tls_(std::move(tls)),
      proxy_(asio::ip::make_address(access.ipv6 ? "::1" : "127.0.0.1"),
             request_.via == Via::socks5 && access.socks_port != 0 ? access.socks_port : access.port),
      wire_(open()) {
  if (request_.delivery == Delivery::beside_stalled) stalled_.emplace(open());
}

Task<> ProxyClient::run(std::shared_ptr<ProxyClient> self) {
  if (self->stalled_) {
    const ClientMessages& messages = self->messages_;
    const std::string& first = messages.socks_greeting.empty() ? messages.opening : messages.socks_greeting;
    co_await self->stalled_->connect(self->proxy_);
    co_await self->stalled_->send(half_a_line(first));
  }
  self->connected_ = co_await self->wire_.connect(self->proxy_);
  if (self->connected_) {
    co_await self->converse();
    co_await self->wire_.part(parting_time);
  }
  self->abandon();
  self->finished_ = true;
}

void ProxyClient::abandon() const {
  wire_.close();
  if (stalled_) stalled_->close();
}

Task<> ProxyClient::converse() {
  if (request_.delivery == Delivery::raw) co_return co_await break_off(request_.raw);
  if (!messages_.decoy_request.empty()) {
    co_await wire_.send(messages_.decoy_request);
    co_await take_head();
  }
  if (request_.via == Via::socks5) {
    const bool welcome = co_await greet_socks();
    if (!welcome) co_return;
  }
  if (request_.delivery == Delivery::truncated) co_return co_await break_off(half_a_line(messages_.opening));
  if (request_.delivery == Delivery::early_data) messages_.opening += std::exchange(messages_.inner, {});
  co_await deliver(messages_.opening);

  if (request_.via != Via::http) {
    std::string reply;
    if (request_.via == Via::socks5) {
      reply = co_await take_socks_reply();
    } else {
      reply = co_await take_head();
    }
    if (reply.empty()) co_return;
    concluded_ = request_.via == Via::socks5 ? reply[1] != 0 : reply.find(" 2") != reply.find(' ');
    if (concluded_) {
      // A tunnel may be open whatever the proxy says. If none is, a decoy's Host header would make these
      // bytes an honest request for the decoy.
      if (!request_.decoy_in_header) co_await wire_.send(messages_.inner);
      co_return;
    }
    // A proxy may drop early bytes, so no response is owed.
    if (request_.delivery == Delivery::early_data) co_return;
    if (request_.tls) {
      const std::string name =
          std::string(without_brackets(request_.decoy_in_header ? request_.decoy : request_.host));
      const bool secured = co_await wire_.start_tls(tls_, name);
      if (!secured) co_return;
    }
    co_await wire_.send(messages_.inner);
  }
  if (request_.delivery == Delivery::half_closed) co_await wire_.finish_sending();
  const std::string response = co_await take_head();
  concluded_ = !response.empty();
}

Task<> ProxyClient::break_off(std::string bytes) {
  spawn(co_await asio::this_coro::executor, send_beside(wire_, std::move(bytes), true));
  co_await wire_.receive();
}

Task<> ProxyClient::deliver(std::string bytes) {
  if (request_.delivery == Delivery::oversized) {
    // The proxy may answer without reading it all.
    spawn(co_await asio::this_coro::executor, send_beside(wire_, std::move(bytes), false));
    co_return;
  }
  std::size_t sent = 0;
  if (request_.delivery == Delivery::split) {
    for (const std::size_t end : {std::size_t{1}, bytes.size() / 2, bytes.size() - 1}) {
      co_await wire_.send(bytes.substr(sent, end - sent));
      co_await pause_for(std::chrono::milliseconds(4));
      sent = end;
    }
  }
  co_await wire_.send(bytes.substr(sent));
}

Task<bool> ProxyClient::greet_socks() {
  co_await wire_.send(messages_.socks_greeting);
  const std::string method = co_await take(2);
  if (method.empty() || method[1] != messages_.socks_greeting.back()) co_return false;
  if (messages_.socks_login.empty()) co_return true;
  co_await wire_.send(messages_.socks_login);
  const std::string status = co_await take(2);
  co_return !status.empty() && status[1] == 0;
}

Task<std::string> ProxyClient::take(std::size_t size) {
  const bool arrived = co_await wire_.receive_at_least(size);
  if (!arrived) co_return std::string();
  std::string taken = wire_.received().substr(0, size);
  wire_.received().erase(0, size);
  answer_ += taken;
  co_return taken;
}

Task<std::string> ProxyClient::take_head() {
  const std::string& received = wire_.received();
  for (bool open = true; open && received.size() < longest_answer; open = co_await wire_.receive()) {
    for (const std::string_view blank_line : {"\n\r\n", "\n\n"}) {
      const std::size_t end = received.find(blank_line);
      if (end != std::string::npos) co_return co_await take(end + blank_line.size());
    }
  }
  co_return std::string();
}

Task<std::string> ProxyClient::take_socks_reply() {
  const bool arrived = co_await wire_.receive_at_least(2);
  const std::string& received = wire_.received();
  if (!arrived) co_return std::string();
  if (received[1] != 0) co_return co_await take(received.size());
  const bool has_type = co_await wire_.receive_at_least(5);
  if (!has_type) co_return std::string();
  const std::size_t name_size = std::size_t{1} + static_cast<unsigned char>(received[4]);
  const std::size_t address_size = received[3] == 1 ? 4 : (received[3] == 4 ? 16 : name_size);
  co_return co_await take(4 + address_size + 2);
}

}  // namespace guardfuzz
