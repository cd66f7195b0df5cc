#include "oracle/settings/version.hpp"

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
    const auto number = parse_number<unsigned>(parts[i]);
    version.numbers.at(i) = number.value_or(0);
    valid = number.has_value();
  }
  if (!valid) throw Error("'{}' is not a version such as {}", text, measured_version.text());
  return version;
}

std::string ClientVersion::text() const { return format_each(numbers, "{}", "."); }

EntrySyntax ClientVersion::entry_syntax() const {
  if (*this >= since::mapped_ipv4) return EntrySyntax::brackets;
  if (*this >= since::bracketed_ipv6) return EntrySyntax::early_brackets;
  return *this >= since::entry_ports ? EntrySyntax::ports : EntrySyntax::hosts_only;
}

}  // namespace guardfuzz
