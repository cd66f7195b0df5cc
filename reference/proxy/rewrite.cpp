#include "reference/proxy/rewrite.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "oracle/text.hpp"

namespace guardfuzz::reference {
namespace {

// Takes from `text` all that is certain, which is everything if it is the `last`. One pass, so that a
// secret is never searched for placeholders.
std::string take_swapped(std::string& text, const std::vector<Swap>& swaps, bool last) {
  if (swaps.empty()) return std::exchange(text, {});
  std::string result;
  std::string_view rest = text;
  while (!rest.empty()) {
    const auto may_grow = [&](const Swap& swap) { return !last && swap.placeholder.starts_with(rest); };
    if (std::ranges::any_of(swaps, may_grow)) break;
    const auto found =
        std::ranges::find_if(swaps, [&](const Swap& swap) { return rest.starts_with(swap.placeholder); });
    if (found == swaps.end()) {
      result += rest.front();
    } else {
      result += found->secret;
    }
    rest.remove_prefix(found == swaps.end() ? 1 : found->placeholder.size());
  }
  text = std::string(rest);
  return result;
}

std::set<std::string> fields_for_this_hop(const HttpHead& head) {
  std::set<std::string> names{"host",       "connection", "proxy-connection", "proxy-authorization",
                              "te",         "upgrade",    "content-length",   "transfer-encoding",
                              "keep-alive", "trailer"};
  for (const auto& [name, value] : head.fields) {
    if (to_lower(name) != "connection") continue;
    for (const std::string& listed : split(value, ',')) names.insert(to_lower(trim(listed)));
  }
  return names;
}

}  // namespace

RequestRewriter::RequestRewriter(const HttpHead& head, std::vector<Swap> swaps)
    : head_(head), swaps_(std::move(swaps)) {
  // The longest placeholder wins where one begins another.
  std::ranges::sort(swaps_, std::greater(), [](const Swap& swap) { return swap.placeholder.size(); });
  const auto resizes = [](const Swap& swap) { return swap.placeholder.size() != swap.secret.size(); };
  chunked_ = head.chunked || (head.content_length.value_or(0) > 0 && std::ranges::any_of(swaps_, resizes));
}

std::string RequestRewriter::head(const std::string& authority, const std::string& path) const {
  const std::set<std::string> dropped = fields_for_this_hop(head_);
  std::string text = std::format("{} {} HTTP/1.1\r\nHost: {}\r\n", head_.method, path, authority);
  for (auto [name, value] : head_.fields) {
    if (to_lower(name) == "transfer-encoding" && to_lower(value) != "chunked") return {};
    if (dropped.contains(to_lower(name))) continue;
    const std::string swapped = take_swapped(value, swaps_, true);
    if (swapped.find_first_of("\r\n") != std::string::npos) return {};
    text += std::format("{}: {}\r\n", name, swapped);
  }
  if (chunked_) text += "Transfer-Encoding: chunked\r\n";
  if (!chunked_ && head_.content_length) text += std::format("Content-Length: {}\r\n", *head_.content_length);
  return text + "Connection: close\r\n\r\n";
}

std::string RequestRewriter::body(std::string_view piece, bool last) {
  held_ += piece;
  std::string ready = take_swapped(held_, swaps_, last);
  if (!chunked_) return ready;
  return (ready.empty() ? "" : std::format("{:x}\r\n{}\r\n", ready.size(), ready)) +
         (last ? "0\r\n\r\n" : "");
}

}  // namespace guardfuzz::reference
