#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "oracle/host/entry.hpp"
#include "oracle/text.hpp"

namespace guardfuzz {
namespace {

std::string endpoint_text(std::string_view url, UrlReader reader = UrlReader::whatwg) {
  const auto endpoint = url_endpoint(url, reader);
  return endpoint ? endpoint->host.bracketed() + ":" + std::to_string(endpoint->port) : "invalid";
}

TEST(Url, LeadsWhereTheStandardSays) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"https://Example.TEST./a@b", "example.test:443"},
      {"example.test:8080/x", "example.test:8080"},
      {"http://a.test:pw@b.test", "b.test:80"},
      {"http://a.test#@b.test", "a.test:80"},
      {"http://0300.0x0.522", "192.0.2.10:80"},
      {"http://3221225994", "192.0.2.10:80"},
      {"http://[::FFFF:c000:20a]:81", "192.0.2.10:81"},
      {"http://[2001:db8:0:0:1:0:0:1]", "[2001:db8::1:0:0:1]:80"},
      {"http://[::1:443]", "[::1:443]:80"},
      {"http://ex%61mple.test", "example.test:80"},
      {"http://B\u00DCcher\u3002test", "xn--bcher-kva.test:80"},
      {"http://192.0.2.256", "invalid"},
      {"http://1.2.3.4.5", "invalid"},
      {"http://a.test:65536", "invalid"},
      {"http://a%00.test", "invalid"},
      {"http://[::1", "invalid"},
      {"", "invalid"}};
  for (const auto& [url, expected] : rows) EXPECT_EQ(endpoint_text(url), expected) << url;
}

TEST(Url, ReadersDifferOnABackslash) {
  EXPECT_EQ(endpoint_text("http://a.test\\@b.test/"), "a.test:80");
  EXPECT_EQ(endpoint_text("http://a.test\\@b.test/", UrlReader::curl), "b.test:80");
}

RC_GTEST_PROP(Address, SurvivesItsOwnText, ()) {
  const Address address(
      *rc::gen::container<Address::Bytes>(rc::gen::element<std::uint8_t>(0, 0, 0, 1, 0xFF)));
  RC_ASSERT(Address::parse(address.text()) == address);
}

std::string some_text(const Strings& pieces) {
  return join(*rc::gen::resize(7, rc::gen::container<Strings>(rc::gen::elementOf(pieces))), "");
}

const Strings entry_pieces{"a",    "b.", ".", "*", "*.", ":",        "::",       "1",
                           ":443", ":0", "[", "]", "%z", "2001:db8", "192.0.2.1"};

RC_GTEST_PROP(Entry, NeverAllowsWhatItWouldNotDeny, ()) {
  for (int i = 0; i < 50; ++i) {
    const auto entry = some_text(entry_pieces);
    const auto denied = read_entry(entry, ListKind::deny);
    for (const auto& pattern : read_entry(entry, ListKind::allow)) {
      RC_ASSERT(std::ranges::count(denied, pattern) == 1);
      RC_ASSERT(read_entry(pattern.text(), ListKind::allow) == std::vector{pattern});
    }
  }
}

RC_GTEST_PROP(PatternIndex, AgreesWithTryingEachPattern, ()) {
  std::vector<HostPattern> patterns;
  PatternIndex index;
  for (int i = 0; i < 40; ++i) {
    for (const auto& pattern :
         read_entry(some_text({"a", "b.", "*.", ":443", "192.0.2.1", "2.1"}), ListKind::deny)) {
      index.add(pattern, patterns.size());
      patterns.push_back(pattern);
    }
  }
  for (const auto* const name : {"a", "b.a", "b.b.a", "a.b", "192.0.2.1", "::1"}) {
    for (const Port port : {80, 443}) {
      const auto host = read_destination(name).value();
      const auto found = index.find(host, port);
      RC_ASSERT(found.has_value() ==
                std::ranges::any_of(patterns, [&](const auto& p) { return p.matches(host, port); }));
      if (found) RC_ASSERT(patterns[*found].matches(host, port));
    }
  }
}

}  // namespace
}  // namespace guardfuzz
