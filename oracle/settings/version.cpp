#include "oracle/settings/version.hpp"

#include <fmt/format.h>

#include <charconv>

#include "oracle/error.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {

ClientVersion ClientVersion::parse(std::string_view text) {
  auto word = to_lower(split(trim(text), ' ').front());
  if (word.starts_with('v')) word.erase(0, 1);
  const auto parts = split(word, '.');
  ClientVersion version;
  bool valid = parts.size() == version.numbers.size();
  for (std::size_t i = 0; valid && i < parts.size(); ++i) {
    const auto* const last = parts[i].data() + parts[i].size();
    const auto [end, error] = std::from_chars(parts[i].data(), last, version.numbers.at(i));
    valid = error == std::errc{} && end == last;
  }
  if (!valid) throw Error("'{}' is not a version such as {}", text, measured_version.text());
  return version;
}

std::string ClientVersion::text() const { return fmt::format("{}", fmt::join(numbers, ".")); }

EntrySyntax ClientVersion::entry_syntax() const {
  if (*this >= since::bracketed_ipv6) return EntrySyntax::brackets;
  return *this >= since::entry_ports ? EntrySyntax::ports : EntrySyntax::hosts_only;
}

}  // namespace guardfuzz
