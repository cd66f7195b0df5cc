#pragma once

// Includes Asio: for the few files that move bytes, never for a header that others include.

// Asio's coroutine header needs <utility> first.
#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <chrono>
#include <memory>
#include <string>

#include "targets/proxy/http_reader.hpp"
#include "targets/proxy/tls.hpp"

namespace guardfuzz {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
template <typename Result = void>
using Task = asio::awaitable<Result>;

// A TCP connection, with TLS once started. Copies share it, so that one task can send while another
// receives. Operations return false when the connection has ended or failed. One thread only.
class Wire {
 public:
  explicit Wire(Tcp::socket socket);

  Task<bool> connect(Tcp::endpoint peer);
  // As a client if `host` is given. Bytes already received count as the start of the handshake.
  Task<bool> start_tls(TlsContext context, std::string host);

  // Bytes that have arrived and that the caller has not yet removed.
  [[nodiscard]] std::string& received() const;
  Task<bool> receive();
  // Leaves the connection open if nothing comes in time.
  Task<bool> receive_within(std::chrono::milliseconds limit);
  Task<bool> receive_at_least(std::size_t size);
  // Until `reader` has a head; false also if it has an error.
  Task<bool> receive_head(HttpReader& reader);
  Task<bool> send(std::string bytes);

  // Tells the peer that nothing more will come.
  Task<> finish_sending();
  // That, and then discards what arrives until the peer closes too or `limit` is up.
  Task<> part(std::chrono::milliseconds limit);
  // Ends all operations, now or at a time that replaces any earlier one.
  void close() const;
  void close_after(std::chrono::milliseconds limit) const;
  void keep_open() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

// Runs a task beside the caller. If it throws, it only ends.
void spawn(const asio::any_io_executor& executor, Task<> task);

Task<> pause_for(std::chrono::milliseconds time);

// The next connection. Waits out a shortage of descriptors.
Task<Tcp::socket> accept_next(Tcp::acceptor& acceptor);

}  // namespace guardfuzz
