#include "generators/fuzz/byte_space.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "generators/hook/transform.hpp"
#include "oracle/client_json.hpp"
#include "oracle/encoding.hpp"
#include "oracle/host/host.hpp"

namespace guardfuzz {
namespace raw_bytes {

// NOLINTNEXTLINE(misc-no-recursion): parse_client_json() limits the depth
void collect_values(Json& value, std::vector<Json*>& values) {
  values.push_back(&value);
  if (!value.is_structured()) return;
  for (auto& member : value) collect_values(member, values);
}

// Changing bytes seldom keeps JSON valid, so the code behind the parser needs changes of whole values.
std::string with_other_value(Json document, Random& random, const InputSpace::ByteMutator& mutate_bytes) {
  static const auto others =
      Json::parse(R"([null, true, 0, -1, 1e99, "", "\u0000", [], {}, [null], [[]], {"": {}}])");
  std::vector<Json*> values;
  collect_values(document, values);
  // Most values are leaves, but most assumptions are about what holds them.
  if (document.is_structured() && random.below(3) == 0)
    std::erase_if(values, [](const Json* one) { return one->is_primitive(); });
  auto& value = *random.pick(values);
  const auto choice = random.below(4);
  if (value.is_string() && choice < 2) {
    value = valid_utf8(mutate_bytes(value.get<std::string>()));
  } else if (value.is_object() && !value.empty() && choice < 2) {
    value.erase(std::next(value.begin(), static_cast<std::ptrdiff_t>(random.below(value.size()))));
  } else {
    value = Json(choice == 2 ? *random.pick(values) : random.pick(others));
  }
  return to_text(document) + "\n";
}

std::string with_long_run(std::string input, Random& random) {
  const auto at = random.below(input.size());
  return input.insert(at,
                      repeated(input.substr(at, 1 + random.below(3)), std::size_t{32} << random.below(7)));
}

struct Network {
  const char* address;
  unsigned bits;
};
constexpr std::array<Network, 6> metadata_networks{{{"169.254.0.0", 16},
                                                    {"100.100.100.200", 32},
                                                    {"168.63.129.16", 32},
                                                    {"192.0.0.192", 32},
                                                    {"fd00::", 8},
                                                    {"fe80::", 10}}};

bool is_metadata_address(const std::string& word) {
  auto host = parse_url_host(word);
  if (!host || !host->address) host = parse_url_host("[" + word + "]");
  if (!host || !host->address) return false;
  const auto address = host->address->embedded_ipv4().value_or(*host->address);
  return std::ranges::any_of(metadata_networks, [&](const Network& network) {
    return address.is_in(*Address::parse(network.address), network.bits);
  });
}

// Each longest run of these characters.
Strings runs_of(std::string text, std::string_view characters) {
  std::ranges::replace_if(text, [&](char c) { return !characters.contains(c); }, ' ');
  auto runs = split(text, ' ');
  std::erase(runs, "");
  return runs;
}

}  // namespace raw_bytes

bool may_name_metadata_service(std::string_view bytes) {
  using namespace std::string_view_literals;
  // As SOCKS5 writes addresses.
  for (const auto start : {"\xA9\xFE"sv, "\x64\x64\x64\xC8"sv, "\xA8\x3F\x81\x10"sv, "\xC0\0\0\xC0"sv,
                           "\xFD\0"sv, "\xFD\x20"sv}) {
    if (bytes.contains(start)) return true;
  }
  const auto text = to_lower(percent_decode(percent_decode(bytes)));
  for (const auto* part : {"metadata", "instance-data", "169.254", "169-254", "a9fe", "100.100.100",
                           "168.63.129", "192.0.0.192", "fd00:", "fd20:"}) {
    if (text.contains(part)) return true;
  }
  return std::ranges::any_of(raw_bytes::runs_of(text, "0123456789abcdefx."),
                             raw_bytes::is_metadata_address) ||
         std::ranges::any_of(raw_bytes::runs_of(text, "0123456789abcdef.:"), raw_bytes::is_metadata_address);
}

std::string ByteSpace::mutate(const std::string& input, Random& random,
                              const ByteMutator& mutate_bytes) const {
  const auto choice = random.below(16);
  if (choice == 0 && !input.empty()) return raw_bytes::with_long_run(input, random);
  auto document = choice < 9 ? parse_client_json(input) : std::nullopt;
  return document ? raw_bytes::with_other_value(std::move(*document), random, mutate_bytes)
                  : mutate_bytes(input);
}

std::optional<Case> ByteSpace::build(const std::string& input) const {
  if (forbidden_ && forbidden_(input)) return {};
  return Case{{std::format("raw.{:012x}", stable_hash(input) >> 16U)}, Expected::either, RawBytes{input}};
}

Strings ByteSpace::simpler(const std::string& input) const {
  constexpr std::size_t most_pieces = 64;
  Strings simpler;
  if (auto document = parse_client_json(input)) {
    std::vector<Json*> values;
    raw_bytes::collect_values(*document, values);
    for (auto* value : std::span(values).first(std::min(values.size(), most_pieces))) {
      // Through a copy, so that the other pointers stay good.
      for (std::size_t i = 0; value->is_structured() && i < std::min(value->size(), most_pieces); ++i) {
        auto smaller = *value;
        smaller.erase(std::next(smaller.begin(), static_cast<std::ptrdiff_t>(i)));
        value->swap(smaller);
        if (auto text = to_text(*document); text.size() < input.size()) simpler.push_back(std::move(text));
        value->swap(smaller);
      }
    }
  }
  for (auto length = input.size(); length > 0 && input.size() / length <= most_pieces; length /= 2) {
    for (std::size_t at = 0; at < input.size(); at += length)
      simpler.push_back(std::string(input).erase(at, length));
  }
  return simpler;
}

void ByteSpace::explain(const std::string& /*input*/, Fault& fault) const {
  if (fault.hint.empty()) fault.hint = "Refuse input that cannot be read, and limit the work spent on it.";
}

}  // namespace guardfuzz
