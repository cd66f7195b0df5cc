#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

struct pcre2_real_code_8;
struct pcre2_real_match_data_8;

namespace guardfuzz {

// A pattern in PCRE2's own syntax, over UTF-8. One thread at a time may search with it and its copies.
class Pcre {
 public:
  explicit Pcre(const std::string& pattern);

  [[nodiscard]] bool valid() const { return code_ != nullptr; }

  // The start and end of the match and of its first group, until the next search; null if there is no match.
  [[nodiscard]] const std::size_t* search(std::string_view subject, std::size_t from = 0) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
  std::shared_ptr<pcre2_real_match_data_8> match_;
};

}  // namespace guardfuzz
