#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "targets/proxy/http_reader.hpp"

namespace guardfuzz::reference {

struct Swap {
  std::string placeholder;  // never empty
  std::string secret;
};

// Turns a client's request into the one for its destination, as it streams by: our own Host and framing, no
// fields that were meant for the proxy, and real values for placeholders. No I/O.
class RequestRewriter {
 public:
  RequestRewriter(const HttpHead& head, std::vector<Swap> swaps);

  // Empty if the request cannot be forwarded safely.
  [[nodiscard]] std::string head(const std::string& authority, const std::string& path) const;
  // May hold back the end of a piece, if that might begin a placeholder.
  std::string body(std::string_view piece, bool last);

 private:
  const HttpHead& head_;
  std::vector<Swap> swaps_;
  bool chunked_;
  std::string held_;
};

}  // namespace guardfuzz::reference
