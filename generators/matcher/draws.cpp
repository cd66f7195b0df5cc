#include "generators/matcher/draws.hpp"

#include <array>
#include <format>

#include "generators/host/spellings.hpp"
#include "oracle/encoding.hpp"
#include "oracle/host/pattern.hpp"

namespace guardfuzz {
namespace matcher_draws {

constexpr std::array labels{"a", "b", "api", "a-b", "x1", "test"};

bool is_ipv6(const std::string& host) { return host.contains(":"); }

std::string parent_of(const std::string& name) { return name.substr(name.find('.') + 1); }

std::string draw_name(Choices& choices) {
  std::string name = "test";
  for (auto count = 1 + choices.below(3); count > 0; --count)
    name = std::format("{}.{}", choices.pick(labels), name);
  return name;
}

// Last groups that look like ports, and some that cannot.
std::string draw_ipv6(Choices& choices) {
  constexpr std::array starts{
      "::", "::1:", "2001:db8::", "2001:db8::1:", "2001:db8:1:2:3:4:5:", "2001:db8::a:1:"};
  const std::string start = choices.pick(starts);
  return start + choices.pick(std::array{"1", "443", "80", "a", "8080", "beef"});
}

std::string with_port(const std::string& host, Port port) {
  return port == 0 ? host : std::format("{}:{}", host, port);
}

}  // namespace matcher_draws

std::string draw_host(Choices& choices) {
  switch (choices.below(3)) {
    case 0:
      return matcher_draws::draw_name(choices);
    case 1:
      return matcher_draws::draw_ipv6(choices);
    default:
      return std::format("192.0.2.{}", 1 + choices.below(25));
  }
}

Port draw_port(Choices& choices) { return choices.pick(std::array<Port, 6>{443, 80, 1, 8080, 4430, 65535}); }

std::string draw_host_spelling(Choices& choices, const std::string& host) {
  const auto spellings = host_spellings();
  const auto in_url = HostPattern{host}.text();
  // The first that applies, counting from the chosen one. Upper case always does, if none other.
  for (auto at = choices.below(spellings.size()); at < spellings.size(); ++at) {
    const auto text = spellings[at].url_only ? std::nullopt : spellings[at].write(in_url);
    if (text) return std::string(without_brackets(*text));
  }
  return to_upper(host);
}

std::string draw_neighbour(Choices& choices, const std::string& host) {
  using namespace matcher_draws;
  const auto way = choices.below(6);
  if (way == 0) return host;
  if (way == 5) return draw_host(choices);
  if (is_ipv6(host)) {
    const std::array texts{host + ":443", host.substr(0, host.rfind(':')), host + ":80", host + "0"};
    const auto address = Address::parse(texts.at(way - 1));
    return address ? address->text() : host;
  }
  if (Address::parse(host))
    return std::array{host + "0", host + ".test", "a." + host + ".test", host}.at(way - 1);
  return std::array{"a." + host, "a" + host, host + ".b.test", parent_of(host)}.at(way - 1);
}

std::string draw_plain_entry(Choices& choices, const std::string& host, Port port) {
  const auto way = choices.below(3);
  HostPattern pattern{host, choices.below(2) == 0 ? Port{0} : port};
  if (way == 1 && !Address::parse(host)) pattern.host = "*." + matcher_draws::parent_of(host);
  if (way == 2) pattern.host = "*";
  return pattern.text();
}

std::string draw_entry(Choices& choices, const std::string& host) {
  using namespace matcher_draws;
  const auto way = choices.below(5);
  const Port port = choices.below(2) == 0 ? 0 : draw_port(choices);
  if (way == 0) return with_port(host, port);
  if (is_ipv6(host)) {
    if (way == 4 && port != 0) return std::format("{}:0{}", host, port);
    const auto spelt = way == 1 ? host : draw_host_spelling(choices, host);
    return with_port(way == 3 ? spelt : "[" + spelt + "]", port);
  }
  // A wildcard never matches an address, even one that ends as it does.
  const auto wildcard = "*." + (Address::parse(host) ? parent_of(host) : host);
  return with_port(std::array{wildcard, to_upper(host), host + ".", std::string("*")}.at(way - 1), port);
}

HostQuestion draw_host_question(Choices& choices) {
  HostQuestion question;
  const auto host = draw_host(choices);
  question.host = draw_neighbour(choices, host);
  question.port = draw_port(choices);
  for (auto* list : {&question.allow, &question.deny}) {
    const std::size_t odds = list == &question.allow ? 4 : 2;
    while (choices.below(odds) != 0 && list->size() < 3) {
      const auto listed = choices.below(2) == 0 ? host : draw_neighbour(choices, host);
      list->push_back(draw_entry(choices, listed));
    }
  }
  return question;
}

std::string draw_value(Choices& choices) {
  if (choices.below(2) == 1) return std::format("tok_{:08}_secret", choices.below(100000000));
  const std::string name = choices.pick(std::array{"jo", "jo.doe", "jo+ci", "j_o-2"});
  return name + "@" + matcher_draws::draw_name(choices);
}

std::string draw_other_value(Choices& choices, const std::string& value) {
  const auto way = choices.below(4);
  if (way == 0) return "contact@other.test";
  if (way == 1) return value.substr(1);
  auto other = value;
  // A matcher that takes the value for a regular expression lets "." stand for anything.
  other[way == 2 || !value.contains(".") ? 0 : value.rfind('.')] = 'q';
  return other;
}

std::string draw_value_spelling(Choices& choices, const std::string& value) {
  switch (choices.below(5)) {
    case 0:
      return percent_encode(value);
    case 1:
      return percent_encode(value, true);
    case 2:
      return to_lower(percent_encode(value, true));
    case 3:
      return base64_encode(value);
    default:
      return hex_encode(value);
  }
}

std::string draw_text_around(Choices& choices, const std::string& value) {
  constexpr std::array forms{"|", "User-Agent: tool/1.0 (|)", "https://a.test/?from=|&page=2",
                             R"({"from":"|"})", "first line\n|\n"};
  return replace_all(choices.pick(forms), "|", value);
}

}  // namespace guardfuzz
