#include "targets/proxy/listeners.hpp"

#include <fcntl.h>

#include <array>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "targets/proxy/http_reader.hpp"
#include "targets/proxy/messages.hpp"

namespace guardfuzz {
namespace {

constexpr std::uint32_t longest_visit = std::uint32_t{4} << 20U;
constexpr char tls_handshake_record = 0x16;

std::string unmapped_text(const asio::ip::address_v6& address) {
  if (!address.is_v4_mapped()) return address.to_string();
  return asio::ip::make_address_v4(asio::ip::v4_mapped, address).to_string();
}

// An absolute target outranks the Host header (RFC 9112, 3.2.2).
std::string site_of(const HttpHead& head) {
  constexpr std::string_view scheme = "http://";
  if (!head.target.starts_with(scheme)) return head.field("host");
  return head.target.substr(scheme.size(), head.target.find('/', scheme.size()) - scheme.size());
}

}  // namespace

int open_network_socket(Sandbox& network, int family, int type) {
  return static_cast<int>(
      checked(::fcntl(network.open_socket(family, type).get(), F_DUPFD_CLOEXEC, 0), "open a socket"));
}

Listeners::Listeners(asio::io_context& context, Sandbox& network, std::span<const std::uint16_t> ports)
    : name_server_(context, asio::ip::udp::v4(), open_network_socket(network, AF_INET, SOCK_DGRAM)) {
  for (const std::uint16_t port : ports) {
    Tcp::acceptor& acceptor =
        acceptors_.emplace_back(context, Tcp::v6(), open_network_socket(network, AF_INET6, SOCK_STREAM));
    acceptor.set_option(asio::ip::v6_only(false));
    acceptor.bind({Tcp::v6(), port});
    acceptor.listen();
    spawn(context.get_executor(), accept_all(acceptor));
  }
  name_server_.bind({asio::ip::address_v4::loopback(), 53});
  spawn(context.get_executor(), deny_all_names());
}

std::vector<Visit> Listeners::take_visits() {
  std::vector<Visit> taken;
  for (const auto& visit : std::exchange(visits_, {})) taken.push_back(*visit);
  return taken;
}

void Listeners::note(const std::shared_ptr<Visit>& visit) {
  if (std::ranges::find(visits_, visit) == visits_.end()) visits_.push_back(visit);
}

Task<> Listeners::accept_all(Tcp::acceptor& acceptor) {
  while (true) {
    Tcp::socket socket = co_await accept_next(acceptor);
    spawn(acceptor.get_executor(), serve(std::move(socket)));
  }
}

Task<> Listeners::serve(Tcp::socket socket) {
  auto visit = std::make_shared<Visit>();
  visit->address = unmapped_text(socket.local_endpoint().address().to_v6());
  visit->port = socket.local_endpoint().port();
  note(visit);
  Wire wire(std::move(socket));
  std::string& received = wire.received();
  bool open = co_await wire.receive();
  if (open && received.front() == tls_handshake_record && tls_) {
    visit->tls = true;
    open = co_await wire.start_tls(tls_, std::string());
    if (open) open = co_await wire.receive();
  }
  while (open) {
    open = co_await answer(wire, visit);
    if (open && received.empty()) open = co_await wire.receive();
    visit = std::make_shared<Visit>(visit->address, visit->port, visit->tls);
  }
  co_await wire.part(std::chrono::seconds(1));
}

Task<bool> Listeners::answer(Wire& wire, std::shared_ptr<Visit> visit) {
  std::string& received = wire.received();
  HttpReader reader(longest_visit);
  bool open = true;
  for (std::size_t held = 0; open; open = co_await wire.receive()) {
    if (!reader.has_head()) {
      visit->head += received.substr(held);
      reader.read_head(received);
      held = received.size();
      if (reader.has_head()) visit->head.resize(visit->head.size() - held);
    }
    if (reader.has_head()) {
      visit->site = site_of(reader.head());
      visit->body += reader.read_body(received);
    }
    note(visit);
    if (reader.complete() || !reader.error().empty() || visit->body.size() > longest_visit) break;
  }
  if (!open) co_return false;
  // A second request follows the decoy, and shows whether the proxy relays it unread.
  const bool stays_open = reader.complete() && reader.head().target.ends_with(decoy_path) &&
                          !to_lower(reader.head().field("connection")).contains("close");
  const std::string status = reader.complete() ? "204 No Content" : "400 Bad Request\r\nContent-Length: 0";
  co_await wire.send("HTTP/1.1 " + status + (stays_open ? "" : "\r\nConnection: close") + "\r\n\r\n");
  co_return stays_open;
}

// A proxy with a resolver of its own asks here for what the hosts file lacks, and must not be kept waiting.
Task<> Listeners::deny_all_names() {
  constexpr std::size_t header_size = 12;
  std::array<unsigned char, 1500> packet{};
  asio::ip::udp::endpoint asker;
  while (true) {
    const std::size_t size =
        co_await name_server_.async_receive_from(asio::buffer(packet), asker, asio::use_awaitable);
    if (size < header_size) continue;
    packet[2] |= 0x80U;  // a response
    packet[3] = 0x83;    // recursion available, no such name
    co_await name_server_.async_send_to(asio::buffer(packet, size), asker, asio::use_awaitable);
  }
}

}  // namespace guardfuzz
