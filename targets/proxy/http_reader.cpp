#include "targets/proxy/http_reader.hpp"

#include <boost/beast/http/basic_parser.hpp>
#include <limits>

#include "oracle/text.hpp"

namespace guardfuzz {

std::string HttpHead::field(std::string_view name) const {
  for (const auto& [key, value] : fields) {
    if (to_lower(key) == name) return value;
  }
  return {};
}

class HttpReader::Parser : public boost::beast::http::basic_parser<true> {
 public:
  explicit Parser(std::uint32_t limit) : limit_(limit) {
    header_limit(limit);
    body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  void consume(std::string& bytes, bool head_only) {
    std::size_t used = 0;
    while (error.empty() && used < bytes.size() && !(head_only ? is_header_done() : is_done())) {
      // Once it has seen the last chunk's line, Beast asserts that it is given at least a whole last chunk.
      if (awaits_chunk_ && bytes.size() - used < std::string_view("0\r\n\r\n").size()) break;
      Failure failure;
      const std::size_t step = put(boost::asio::buffer(bytes) + used, failure);
      used += step;
      if (head_only) head_bytes_ += step;
      const bool needs_more = failure == boost::beast::http::error::need_more;
      awaits_chunk_ = needs_more && !head_only;
      if (needs_more) break;
      if (failure) error = failure.message();
    }
    bytes.erase(0, used);
    // Beast holds a chunk line or trailer back without limit, and counts a head's parts separately.
    const std::size_t held = is_done() || (head_only && is_header_done()) ? 0 : bytes.size();
    if (error.empty() && (head_only ? head_bytes_ : 0) + held > limit_) error = "header limit exceeded";
  }

  HttpHead head;
  std::string body;
  std::string error;

 private:
  using Failure = boost::beast::error_code;
  using Text = boost::beast::string_view;

  void on_request_impl(boost::beast::http::verb /*verb*/, Text method, Text target, int /*version*/,
                       Failure& /*failure*/) override {
    head.method = method;
    head.target = target;
  }
  void on_field_impl(boost::beast::http::field /*field*/, Text name, Text value,
                     Failure& /*failure*/) override {
    if (!is_header_done()) head.fields.emplace_back(name, value);
  }
  void on_header_impl(Failure& /*failure*/) override {
    head.chunked = chunked();
    if (const auto length = content_length()) head.content_length = *length;
  }
  std::size_t on_body_impl(Text piece, Failure& /*failure*/) override {
    body += piece;
    return piece.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, Text piece, Failure& failure) override {
    return on_body_impl(piece, failure);
  }
  void on_response_impl(int /*status*/, Text /*reason*/, int /*version*/, Failure& /*failure*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/, Failure& /*failure*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/, Failure& /*failure*/) override {}
  void on_finish_impl(Failure& /*failure*/) override {}

  std::size_t limit_;
  std::size_t head_bytes_ = 0;
  bool awaits_chunk_ = false;
};

HttpReader::HttpReader(std::uint32_t head_limit) : parser_(std::make_unique<Parser>(head_limit)) {}

HttpReader::~HttpReader() = default;

void HttpReader::read_head(std::string& bytes) { parser_->consume(bytes, true); }

std::string HttpReader::read_body(std::string& bytes) {
  parser_->consume(bytes, false);
  return std::exchange(parser_->body, {});
}

bool HttpReader::has_head() const { return parser_->error.empty() && parser_->is_header_done(); }

bool HttpReader::complete() const { return parser_->error.empty() && parser_->is_done(); }

const HttpHead& HttpReader::head() const { return parser_->head; }

const std::string& HttpReader::error() const { return parser_->error; }

}  // namespace guardfuzz
