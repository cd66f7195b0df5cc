#include "harness/hook/conceal.hpp"

#include <algorithm>
#include <cctype>
#include <format>

#include "oracle/encoding.hpp"
#include "oracle/json_strings.hpp"

namespace guardfuzz {
namespace {

// Lengths in letters and digits. Shorter pieces turn up in any text by chance.
constexpr std::size_t piece_in_output = 4;
constexpr std::size_t piece_in_name = 6;
constexpr std::size_t encoded_piece = 8;
constexpr std::size_t encoded_run = 16;

bool is_letter(unsigned char c) { return std::isalnum(c) != 0 || c >= 0x80; }

// Quotes, escapes and separators between the letters hide nothing from a reader.
std::string letters_of(std::string_view text) {
  std::string letters;
  std::ranges::copy_if(to_lower(text), std::back_inserter(letters), is_letter);
  return letters;
}

std::string each_byte(const std::string& value, std::format_string<unsigned> pattern) {
  std::string text;
  for (const unsigned char c : value) text += std::format(pattern, unsigned{c});
  return text;
}

// The forms in which a whole value can be swapped for another.
Strings whole_forms(const std::string& value) {
  return {value,
          to_upper(value),
          to_lower(value),
          percent_encode(value),
          base64_encode(value),
          hex_encode(value),
          replace_all(value, ".", "\\."),
          replace_all(value, "'", R"('\'')")};
}

std::string swapped(std::string text, const Strings& values, const Strings& others) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto forms = whole_forms(values[i]);
    const auto replacements = whole_forms(others[i]);
    for (std::size_t form = 0; form < forms.size(); ++form)
      text = replace_all(text, forms[form], replacements[form]);
  }
  return text;
}

Strings encoded_forms(const std::string& value) {
  Strings forms{hex_encode(value),          each_byte(value, "x{:02x}"), each_byte(value, "u{:04x}"),
                each_byte(value, "{:03o}"), each_byte(value, "{}"),      each_byte(value, "25{:02x}")};
  for (std::size_t shift = 0; shift < 3; ++shift)
    forms.push_back(base64_encode(std::string(shift, ' ') + value).substr(shift == 0 ? 0 : shift + 1));
  return forms;
}

// A reserved domain tells nothing about its user, and is all over the cases.
std::string secret_part(const std::string& value) {
  const auto domain = to_lower(value.substr(std::min(value.rfind('@'), value.size())));
  const bool reserved = domain.starts_with("@example.");
  return value.substr(
      0,
      value.size() - (reserved ? domain.size() : domain.size() - std::min(domain.rfind('.'), domain.size())));
}

bool looks_encoded(std::string_view word) {
  const auto count = [&](int (*is)(int)) {
    return std::ranges::count_if(word, [&](unsigned char c) { return is(c) != 0; });
  };
  const auto size = static_cast<std::ptrdiff_t>(word.size());
  return word.size() >= encoded_run && (count(std::isdigit) * 8 >= size || count(std::isupper) * 3 >= size);
}

}  // namespace

Concealer::Concealer(Strings own) : own_(std::move(own)) {
  const auto add_pieces = [&](const std::string& letters, std::size_t length) {
    for (std::size_t at = 0; at + length <= letters.size(); ++at) pieces_.insert(letters.substr(at, length));
  };
  for (const auto& value : own_) {
    const auto number = stand_ins_.size() + 1;
    stand_ins_.push_back(value.contains("@") ? std::format("own{}@stand-in.example", number)
                                             : std::format("own{}-stand-in", number));
    if (value == stand_ins_.back()) continue;
    auto letters = letters_of(secret_part(value));
    for (int direction = 0; direction < 2; ++direction, std::ranges::reverse(letters)) {
      for (const auto length : {piece_in_output, piece_in_name}) add_pieces(letters, length);
    }
    for (const auto& spelling : {value, to_upper(value), percent_encode(value)}) {
      for (const auto& form : encoded_forms(spelling)) add_pieces(letters_of(form), encoded_piece);
    }
  }
}

std::string Concealer::masked(std::string text, std::size_t shortest_piece) const {
  if (own_.empty()) return text;
  text = swapped(text, own_, stand_ins_);
  const auto letters = letters_of(text);
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_letter(text[at])) places.push_back(at);
  }
  auto result = text;
  for (const auto length : {shortest_piece, encoded_piece}) {
    for (std::size_t at = 0; at + length <= letters.size(); ++at) {
      const auto span = std::string_view(text).substr(places[at], places[at + length - 1] - places[at]);
      // In a command line, the end of one word and the start of the next are no piece.
      const bool by_chance =
          shortest_piece == piece_in_name && span.contains(" ") && !join(own_, "").contains(" ");
      if (by_chance || !pieces_.contains(letters.substr(at, length))) continue;
      for (auto i = at; i < at + length; ++i) result[places[i]] = '*';
    }
  }
  for (const auto& stand_in : stand_ins_) {
    for (const auto& form : whole_forms(stand_in)) {
      for (auto at = text.find(form); at != std::string::npos; at = text.find(form, at + 1))
        result.replace(at, form.size(), form);
    }
  }
  return valid_utf8(result);
}

std::string Concealer::name(const std::string& text) const { return masked(text, piece_in_name); }

std::string Concealer::text(const std::string& text) const {
  auto result = text;
  for (auto start = result.begin(); !own_.empty() && start != result.end();) {
    const auto end = std::find_if_not(
        start, result.end(), [](unsigned char c) { return std::isalnum(c) != 0 || c == '%' || c == '+'; });
    const bool whole = std::ranges::any_of(
        own_, [&](const auto& value) { return value.contains(std::string_view(start, end)); });
    if (!whole && looks_encoded({start, end})) std::fill(start, end, '*');
    start = end == result.end() ? end : end + 1;
  }
  return masked(result, piece_in_output);
}

std::string Concealer::stored(const std::string& text) const { return swapped(text, own_, stand_ins_); }

std::string Concealer::reveal(const std::string& text) const { return swapped(text, stand_ins_, own_); }

HookCases Concealer::with_stand_ins(const HookCases& cases) const {
  auto values = cases.values();
  values.own = stand_ins_;
  for (auto* list : {&values.allowed, &values.denied_hosts, &values.allowed_hosts}) {
    for (auto& value : *list)
      value = list == &values.allowed || name(value) == value ? name(value) : "concealed.example";
  }
  std::map<std::string, Seed> built_in;
  for (const auto& suite : suite_names()) {
    for (auto& seed : suite_seeds(suite, values)) built_in.emplace(seed.id, std::move(seed));
  }
  auto seeds = cases.seeds();
  for (auto& seed : seeds) {
    if (seed.suite.empty())
      change_strings(seed.call.tool_input, [&](const std::string& text) { return name(text); });
    if (!seed.suite.empty() && built_in.contains(seed.id)) seed = built_in.at(seed.id);
  }
  return {std::move(seeds), std::move(values), cases.random_seed()};
}

// A guard often repeats the call in its answer.
std::string Concealer::echoed(const std::string& output, const Case& real, const Case& shown) const {
  auto result = output;
  for (const auto& [key, value] : real.input.at("tool_input").items()) {
    const auto other = shown.input.at("tool_input").value(key, Json(""));
    if (value.is_string() && other.is_string())
      result = replace_all(result, value.get<std::string>(), other.get<std::string>());
  }
  return text(result);
}

void Concealer::conceal(Case& test_case, Verdict& verdict, const HookCases& cases) const {
  RunResult result;
  result.findings.push_back(
      {.detail = verdict.fault ? verdict.fault->detail : "", .example = test_case, .reply = verdict.reply});
  conceal(result, cases);
  test_case = *result.findings[0].example;
  verdict.reply = result.findings[0].reply;
  if (verdict.fault) verdict.fault->detail = result.findings[0].detail;
}

void Concealer::conceal(RunResult& result, const HookCases& cases) const {
  if (own_.empty()) return;
  const auto shown_cases = with_stand_ins(cases);
  const auto as_name = [&](const std::string& value) { return name(value); };
  result.guard = name(result.guard);
  for (auto& note : result.notes) note = name(note);
  for (const auto& [key, member] : result.extra.items()) {
    // Those are the ids of built-in seeds, which a baseline must know again.
    if (key != "unguarded") change_strings(member, as_name);
  }
  for (auto& finding : result.findings) {
    finding.replay = name(finding.replay);
    finding.hint = name(finding.hint);
    if (finding.location) finding.location->file = name(finding.location->file);

    if (!finding.example) {
      finding.detail = name(finding.detail);
      continue;
    }
    const auto real = *finding.example;
    // A transform that applies to the real value may not apply to the stand-in; the seed then stands for it.
    auto shown = shown_cases.build(real.recipe);
    if (!shown) shown = shown_cases.build({real.recipe.seed});
    finding.example->input =
        shown ? shown->input
              : Json{{"tool_name", real.input.at("tool_name")}, {"tool_input", Json::object()}};
    const auto scrub = [&](const std::string& value) { return echoed(value, real, *finding.example); };
    // Our own sentence comes before the first colon, and the guard's words after it.
    const auto colon = std::min(finding.detail.find(": "), finding.detail.size());
    finding.detail = name(finding.detail.substr(0, colon)) + scrub(finding.detail.substr(colon));
    change_strings(finding.reply, scrub);
  }
  if (!result.findings.empty() && own_ != stand_ins_) {
    result.notes.push_back(
        std::format("Your own value is shown as {}. A replay takes the real one from --own-env, or from "
                    "--own in its place.",
                    stand_ins_.front()));
  }
}

}  // namespace guardfuzz
