#include "oracle/client_json.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <format>
#include <limits>
#include <map>
#include <vector>

#include "oracle/text.hpp"

namespace guardfuzz {
namespace {
namespace json_parse {

constexpr std::size_t kept_depth = 128;
// Stands in for a number out of range, which nlohmann rejects. No such number is shorter.
constexpr std::string_view overflow_mark = "0e999";

unsigned escaped_unit(std::string_view text, std::size_t at) {
  if (at + 6 > text.size() || text.substr(at, 2) != "\\u") return 0;
  unsigned unit = 0;
  const char* end = text.data() + at + 6;
  return std::from_chars(end - 4, end, unit, 16).ptr == end ? unit : 0;
}

// Both return where the next token or character starts.
std::size_t adapt_escape(std::string& text, std::size_t at) {
  const unsigned half = escaped_unit(text, at) & 0xFC00U;
  if (half == 0xD800 && (escaped_unit(text, at + 6) & 0xFC00U) == 0xDC00) return at + 12;
  if (half == 0xD800 || half == 0xDC00) text.replace(at, 6, "\\ufffd");
  return at + 2;
}

std::size_t adapt_number(std::string& text, std::size_t at) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789eE+-.", at), text.size());
  std::string number = text.substr(at, end - at);
  char* read_to = nullptr;
  const bool overflows = std::isinf(std::strtod(number.c_str(), &read_to)) && *read_to == '\0';
  const bool malformed =
      (number[0] == '0' && number[1] != '.') || to_lower(number).contains(".e") || number.back() == '.';
  if (number == overflow_mark) number = "0";
  if (overflows && !malformed) number = overflow_mark;
  number.resize(end - at, ' ');
  text.replace(at, number.size(), number);
  return end;
}

// Rewrites, at the same length, what nlohmann reads differently from JavaScript.
std::string adapted(std::string text) {
  std::ranges::replace(text, '\0', '\1');
  if (text.starts_with("\xEF")) text[0] = '\1';
  bool in_string = false;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (in_string && c == '\\') {
      at = adapt_escape(text, at);
    } else if (!in_string && c >= '0' && c <= '9') {
      at = adapt_number(text, at);
    } else {
      in_string ^= c == '"';
      ++at;
    }
  }
  return text;
}

// nlohmann's own builder searches an ordered object once per key.
class Builder final : public Json::json_sax_t {
 public:
  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& text) override {
    const bool marked = text.ends_with(overflow_mark) && value == 0 && !text.contains('.');
    return add(marked ? std::copysign(std::numeric_limits<double>::infinity(), value) : value);
  }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(Json::object()); }
  bool end_array() override { return close(Json::array()); }

  bool key(string_t& name) override {
    if (skipped_ > 0) return true;
    Frame& frame = frames_.back();
    frame.slot = frame.slots.try_emplace(std::move(name), frame.values.size()).first->second;
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& cause) override {
    error = {position > 0 ? position - 1 : 0, cause_of(cause)};
    return false;
  }

  Json result;
  JsonError error;

 private:
  struct Frame {
    std::vector<Json> values;
    std::map<std::string, std::size_t> slots;
    std::size_t slot = 0;  // where the next value goes
  };

  bool add(Json value) {
    if (skipped_ > 0) return true;
    if (frames_.empty()) {
      result = std::move(value);
      return true;
    }
    Frame& frame = frames_.back();
    if (frame.slot == frame.values.size()) frame.values.emplace_back();
    frame.values[frame.slot++] = std::move(value);
    return true;
  }

  bool open() {
    if (frames_.size() == kept_depth) {
      ++skipped_;
    } else {
      frames_.emplace_back();
    }
    return true;
  }

  bool close(Json container) {
    if (skipped_ > 0) {
      --skipped_;
      return add(std::move(container));
    }
    Frame frame = std::move(frames_.back());
    frames_.pop_back();
    if (container.is_array()) return add(std::move(frame.values));
    std::vector<const std::string*> names(frame.slots.size());
    for (const auto& [name, slot] : frame.slots) names[slot] = &name;
    auto& members = container.get_ref<Json::object_t&>();
    members.reserve(names.size());
    for (std::size_t i = 0; i < names.size(); ++i)
      members.emplace_back(*names[i], std::move(frame.values[i]));
    return add(std::move(container));
  }

  std::vector<Frame> frames_;
  std::size_t skipped_ = 0;
};

std::string number_text(double value) {
  if (!std::isfinite(value)) return "null";
  if (value == 0) return "0";
  if (value < 0) return "-" + number_text(-value);
  std::array<char, 32> buffer{};
  const Strings halves = split(
      {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value, std::chars_format::scientific).ptr},
      'e');
  const int exponent = std::stoi(halves[1]);
  if (exponent < -6 || exponent > 20) return std::format("{}e{:+}", halves[0], exponent);
  std::string digits = replace_all(halves[0], ".", "");
  if (exponent < 0) return "0." + std::string(-exponent - 1, '0') + digits;
  const std::size_t whole = static_cast<std::size_t>(exponent) + 1;
  return whole < digits.size() ? digits.insert(whole, ".") : digits.append(whole - digits.size(), '0');
}

// An array index sorts by its value, and every other key after those.
std::uint32_t key_rank(const std::string& key) {
  std::uint32_t index = 0;
  std::from_chars(key.data(), key.data() + key.size(), index);
  return std::to_string(index) == key ? index : std::numeric_limits<std::uint32_t>::max();
}

void write(const Json& value, std::string& text) {
  if (!value.is_structured()) {
    text += value.is_number() ? number_text(value.get<double>()) : to_text(value);
    return;
  }
  std::multimap<std::uint32_t, Json::const_iterator> items;
  for (auto it = value.begin(); it != value.end(); ++it) {
    items.emplace_hint(items.end(), value.is_object() ? key_rank(it.key()) : 0, it);
  }
  text += value.is_object() ? '{' : '[';
  for (const auto& [rank, it] : items) {
    if (value.is_object()) text += to_text(it.key()) + ':';
    write(*it, text);
    text += ',';
  }
  if (!items.empty()) text.pop_back();
  text += value.is_object() ? '}' : ']';
}

constexpr auto spaces = std::to_array<std::string_view>(
    {" ",      "\n",     "\t",     "\r",     "\v",     "\f",     "\u00A0", "\u1680",
     "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007",
     "\u2008", "\u2009", "\u200A", "\u2028", "\u2029", "\u202F", "\u205F", "\u3000"});
constexpr std::string_view byte_order_mark = "\uFEFF";

// Languages differ in one `further` character that they take for a space.
std::string_view without_final_spaces(std::string_view text, std::string_view further) {
  for (;;) {
    const auto* space = std::ranges::find_if(spaces, [&](auto s) { return text.ends_with(s); });
    if (space == spaces.end() && !text.ends_with(further)) return text;
    text.remove_suffix(space == spaces.end() ? further.size() : space->size());
  }
}

std::string_view without_spaces(std::string_view text, std::string_view further) {
  for (;;) {
    const auto* space = std::ranges::find_if(spaces, [&](auto s) { return text.starts_with(s); });
    if (space == spaces.end() && !text.starts_with(further)) return without_final_spaces(text, further);
    text.remove_prefix(space == spaces.end() ? further.size() : space->size());
  }
}

std::size_t depth_of(const Json& value) {
  if (!value.is_structured()) return 0;
  std::size_t deepest = 0;
  for (const Json& item : value) deepest = std::max(deepest, depth_of(item));
  return deepest + 1;
}

}  // namespace json_parse
}  // namespace

std::optional<Json> parse_client_json(std::string_view text, JsonError* error) {
  json_parse::Builder builder;
  const std::string repaired = valid_utf8(text);
  if (Json::sax_parse(json_parse::adapted(repaired), &builder)) return std::move(builder.result);
  if (error == nullptr) return std::nullopt;
  *error = builder.error;
  if (repaired.size() != text.size()) {
    // The repair moved the offsets. DEL is valid in the same places as any non-ASCII byte.
    std::string narrow(text);
    std::ranges::replace_if(narrow, [](unsigned char byte) { return byte > 0x7F; }, '\x7F');
    parse_client_json(narrow, error);
  }
  error->offset = std::min(error->offset, text.size());
  return std::nullopt;
}

std::optional<Json> parse_strict_json(std::string_view text) {
  auto json = parse_client_json(text);
  return json && json_parse::depth_of(*json) < json_parse::kept_depth && Json::accept(valid_utf8(text))
             ? json
             : std::nullopt;
}

std::string to_client_text(const Json& value) {
  std::string text;
  json_parse::write(value, text);
  return text;
}

std::string_view js_trim_end(std::string_view text) {
  return json_parse::without_final_spaces(text, json_parse::byte_order_mark);
}

std::string_view js_trim(std::string_view text) {
  return json_parse::without_spaces(text, json_parse::byte_order_mark);
}

std::string_view unicode_trim(std::string_view text) { return json_parse::without_spaces(text, "\xC2\x85"); }

}  // namespace guardfuzz
