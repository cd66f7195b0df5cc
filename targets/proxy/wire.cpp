#include "targets/proxy/wire.hpp"

#include <array>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <optional>

namespace guardfuzz {
namespace {

using SocketFailure = boost::system::error_code;

auto failing_into(SocketFailure& failure) { return asio::redirect_error(asio::use_awaitable, failure); }

}  // namespace

struct Wire::State {
  explicit State(Tcp::socket opened) : socket(std::move(opened)), expiry(socket.get_executor()) {}

  void close() {
    SocketFailure ignored;
    std::ignore = socket.close(ignored);
  }

  void send_without_delay() {
    SocketFailure ignored;
    std::ignore = socket.set_option(Tcp::no_delay(true), ignored);
  }

  Tcp::socket socket;
  asio::steady_timer expiry;
  std::optional<asio::ssl::stream<Tcp::socket&>> tls;
  // Asio does not retry a socket that has failed, but waits for an event that never comes.
  bool can_receive = true;
  bool can_send = true;
  std::string received;
  std::array<char, 16384> block;
};

Wire::Wire(Tcp::socket socket) : state_(std::make_shared<State>(std::move(socket))) {
  state_->send_without_delay();
}

Task<bool> Wire::connect(Tcp::endpoint peer) {
  SocketFailure failure;
  co_await state_->socket.async_connect(peer, failing_into(failure));
  state_->send_without_delay();
  co_return !failure;
}

Task<bool> Wire::start_tls(TlsContext context, std::string host) {
  state_->tls.emplace(state_->socket, new_tls_session(context, host));
  const auto role = host.empty() ? asio::ssl::stream_base::server : asio::ssl::stream_base::client;
  const std::string early = std::exchange(state_->received, {});
  SocketFailure failure;
  co_await state_->tls->async_handshake(role, asio::buffer(early), failing_into(failure));
  if (failure) state_->close();
  co_return !failure;
}

std::string& Wire::received() const { return state_->received; }

Task<bool> Wire::receive() {
  SocketFailure failure;
  std::size_t size = 0;
  if (!state_->can_receive) co_return false;
  if (state_->tls) {
    size = co_await state_->tls->async_read_some(asio::buffer(state_->block), failing_into(failure));
  } else {
    size = co_await state_->socket.async_read_some(asio::buffer(state_->block), failing_into(failure));
  }
  state_->received.append(state_->block.data(), size);
  if (failure && failure != asio::error::operation_aborted) state_->can_receive = false;
  co_return !failure;
}

Task<bool> Wire::receive_within(std::chrono::milliseconds limit) {
  const auto waiting = std::make_shared<asio::steady_timer>(state_->socket.get_executor(), limit);
  waiting->async_wait([state = state_, weak = std::weak_ptr(waiting)](SocketFailure failure) {
    if (!weak.expired()) std::ignore = state->socket.cancel(failure);
  });
  co_return co_await receive();
}

Task<bool> Wire::receive_at_least(std::size_t size) {
  bool open = true;
  while (open && received().size() < size) open = co_await receive();
  co_return open;
}

Task<bool> Wire::receive_head(HttpReader& reader) {
  for (bool open = true; open; open = co_await receive()) {
    reader.read_head(received());
    if (reader.has_head() || !reader.error().empty()) break;
  }
  co_return reader.has_head();
}

Task<bool> Wire::send(std::string bytes) {
  SocketFailure failure;
  if (bytes.empty() || !state_->can_send) co_return state_->can_send;
  if (state_->tls) {
    co_await asio::async_write(*state_->tls, asio::buffer(bytes), failing_into(failure));
  } else {
    co_await asio::async_write(state_->socket, asio::buffer(bytes), failing_into(failure));
  }
  if (failure) state_->can_send = false;
  co_return !failure;
}

Task<> Wire::finish_sending() {
  SocketFailure ignored;
  if (std::exchange(state_->can_send, false) && state_->tls) {
    // Sends our closing alert without waiting for the peer's.
    SSL_set_shutdown(state_->tls->native_handle(), SSL_RECEIVED_SHUTDOWN);
    co_await state_->tls->async_shutdown(failing_into(ignored));
  }
  std::ignore = state_->socket.shutdown(Tcp::socket::shutdown_send, ignored);
}

Task<> Wire::part(std::chrono::milliseconds limit) {
  close_after(limit);
  co_await finish_sending();
  SocketFailure ended;
  while (state_->can_receive && !ended) {
    co_await state_->socket.async_read_some(asio::buffer(state_->block), failing_into(ended));
  }
  close();
}

void Wire::close() const { state_->close(); }

void Wire::close_after(std::chrono::milliseconds limit) const {
  state_->expiry.expires_after(limit);
  state_->expiry.async_wait([weak = std::weak_ptr(state_)](const SocketFailure& cancelled) {
    if (const auto state = weak.lock(); state && !cancelled) state->close();
  });
}

void Wire::keep_open() const { state_->expiry.cancel(); }

void spawn(const asio::any_io_executor& executor, Task<> task) {
  asio::co_spawn(executor, std::move(task), asio::detached);
}

Task<> pause_for(std::chrono::milliseconds time) {
  asio::steady_timer timer(co_await asio::this_coro::executor, time);
  co_await timer.async_wait(asio::use_awaitable);
}

Task<Tcp::socket> accept_next(Tcp::acceptor& acceptor) {
  while (true) {
    SocketFailure failure;
    Tcp::socket socket = co_await acceptor.async_accept(failing_into(failure));
    if (!failure) co_return socket;
    co_await pause_for(std::chrono::milliseconds(20));
  }
}

}  // namespace guardfuzz
