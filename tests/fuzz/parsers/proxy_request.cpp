#include <algorithm>

#include "oracle/text.hpp"
#include "reference/proxy/requests.hpp"
#include "reference/proxy/rewrite.hpp"
#include "tests/fuzz/fuzz_target.hpp"

namespace guardfuzz::fuzzing {
namespace {

using reference::Reading;

void check_socks(std::string_view bytes, Reading (*read)(std::string_view)) {
  const auto reading = read(bytes);
  require((reading.state == Reading::State::invalid) != reading.error.empty(), "a refusal has a reason");
  if (reading.state != Reading::State::complete) return;
  require(reading.used <= bytes.size(), "a message lies within the bytes");
  const auto alone = read(bytes.substr(0, reading.used));
  require(alone.used == reading.used && alone.demand.host == reading.demand.host,
          "later bytes change nothing");
  for (std::size_t size = 0; size < reading.used; ++size) {
    require(read(bytes.substr(0, size)).state == Reading::State::incomplete,
            "the start of a message is awaited");
  }
}

struct Received {
  bool complete = false;
  HttpHead head;
  Strings body;  // as it arrived
  std::string rest;
};

Received receive(std::string_view bytes, std::size_t piece_size) {
  HttpReader reader(reference::request_head_limit);
  Received received;
  for (; !bytes.empty() && reader.error().empty(); bytes.remove_prefix(std::min(piece_size, bytes.size()))) {
    received.rest += bytes.substr(0, piece_size);
    if (!reader.has_head()) reader.read_head(received.rest);
    if (reader.has_head()) received.body.push_back(reader.read_body(received.rest));
  }
  received.complete = reader.complete();
  received.head = reader.head();
  return received;
}

void check_forwarding(const Received& received, const std::string& path) {
  reference::RequestRewriter rewriter(received.head, {{"fake", "the real value"}});
  auto bytes = rewriter.head("upstream.test", path);
  if (bytes.empty()) return;
  for (const auto& piece : received.body) bytes += rewriter.body(piece, false);
  bytes += rewriter.body("", true);
  const auto forwarded = receive(bytes, bytes.size());
  require(forwarded.complete && forwarded.rest.empty(), "exactly one request is forwarded");
  require(
      forwarded.head.field("host") == "upstream.test" && forwarded.head.field("proxy-authorization").empty(),
      "the proxy sets Host, and keeps what was meant for it");
  require(join(forwarded.body, "") == replace_all(join(received.body, ""), "fake", "the real value"),
          "only placeholders change in a body");
}

void check_http(std::string_view bytes) {
  const auto whole = receive(bytes, bytes.size()), pieces = receive(bytes, 3);
  if (!whole.complete || !pieces.complete) return;
  require(whole.head.target == pieces.head.target && whole.head.fields == pieces.head.fields &&
              join(whole.body, "") == join(pieces.body, "") && whole.rest == pieces.rest,
          "a request means the same however it arrives");
  const auto reading = reference::read_http_demand(whole.head);
  if (reading.state != Reading::State::complete) return;
  require(reading.demand.port != 0, "a destination has a port");
  if (reading.demand.via == Via::http) check_forwarding(pieces, reading.demand.path);
}

}  // namespace

// What a client sends to the reference proxy, read as SOCKS5 and as HTTP.
void proxy_request(std::string_view input) {
  check_socks(input, reference::read_socks_greeting);
  check_socks(input, reference::read_socks_demand);
  check_http(input);
}

}  // namespace guardfuzz::fuzzing
