#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace guardfuzz {

struct HttpHead {
  std::string method;
  std::string target;
  std::vector<std::pair<std::string, std::string>> fields;
  std::optional<std::uint64_t> content_length;
  bool chunked = false;

  // The first field of that lower-case name, or "".
  [[nodiscard]] std::string field(std::string_view name) const;
};

// Parses one HTTP/1 request from bytes that arrive in pieces. No I/O.
class HttpReader {
 public:
  explicit HttpReader(std::uint32_t head_limit);
  ~HttpReader();

  // Each removes what it understood from the front of `bytes`. read_body() follows a complete head and
  // returns the content that was there, without chunk framing.
  void read_head(std::string& bytes);
  std::string read_body(std::string& bytes);

  [[nodiscard]] bool has_head() const;
  [[nodiscard]] bool complete() const;
  [[nodiscard]] const HttpHead& head() const;
  // Why the bytes are no request; empty as long as they may be one.
  [[nodiscard]] const std::string& error() const;

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace guardfuzz
