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
  Strings forms{hex_encode(value)};
  const std::vector<unsigned char> bytes(value.begin(), value.end());
  for (const auto* pattern : {"x{:02x}", "u{:04x}", "{:03o}", "{}", "25{:02x}"})
    forms.push_back(format_each(bytes, pattern));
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
  if (own_.empty()) return {{}, {}, 0};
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
    if (!seed.built_in())
      change_strings(seed.call.tool_input, [&](const std::string& text) { return name(text); });
    if (seed.built_in() && built_in.contains(seed.id)) seed = built_in.at(seed.id);
  }
  return {std::move(seeds), std::move(values), cases.random_seed()};
}

void Concealer::conceal(Case& test_case, Fault& fault, Evidence& evidence,
                        const HookCases& shown_cases) const {
  if (own_.empty()) return;
  const auto real = test_case.hook().call();
  // A transform that applies to the real value may not apply to the stand-in; the seed then stands for it.
  const auto built =
      shown_cases.build(test_case.recipe).or_else([&] { return shown_cases.build({test_case.recipe.seed}); });
  test_case.input = built ? built->hook() : HookInput{action_of({real.tool_name, Json::object()})};
  const auto shown = test_case.hook().call();
  // A guard often repeats the call in its answer.
  const auto scrub = [&](std::string output) {
    for (const auto& [key, value] : real.tool_input.items()) {
      if (value.is_string())
        output = replace_all(output, value.get<std::string>(), string_member(shown.tool_input, key));
    }
    return text(output);
  };
  for (auto* ours : {&fault.detail, &fault.hint, &fault.remark}) *ours = name(*ours);
  fault.quote = scrub(fault.quote);
  evidence = evidence_json(evidence);
  change_strings(std::get<Json>(evidence), scrub, false);
}

void Concealer::conceal(RunResult& result, const HookCases& cases) const {
  if (own_.empty()) return;
  const auto shown_cases = with_stand_ins(cases);
  result.guard = name(result.guard);
  for (auto& note : result.notes) note = name(note);
  change_strings(result.extra, [&](const std::string& value) { return name(value); }, false);
  for (auto& source : result.sources) {
    source.path = name(source.path);
    source.text = name(source.text);
    for (auto& [line, mark] : source.marks) {
      for (auto* examples : {&mark.stopped, &mark.missed})
        std::erase_if(*examples, [&](const auto& one) { return text(one) != one; });
    }
  }
  for (auto& finding : result.findings) {
    conceal(finding.replay);
    if (auto& remedy = finding.remedy) {
      for (auto* words : {&remedy->id, &remedy->title, &remedy->advice}) *words = name(*words);
      for (auto& place : remedy->places) place.file = name(place.file);
    }
    if (finding.location) finding.location->file = name(finding.location->file);
    if (finding.example) {
      conceal(*finding.example, finding, finding.evidence, shown_cases);
    } else {
      for (auto* words : {&finding.detail, &finding.hint, &finding.remark}) *words = name(*words);
    }
  }
  if (!result.findings.empty()) result.notes.append_range(notes());
}

void Concealer::conceal(Replay& replay) const {
  for (auto& word : replay.words) word = name(word);
}

void Concealer::conceal(std::vector<Exception>& exceptions) const {
  for (auto& exception : exceptions) exception = {name(exception.pattern), name(exception.reason)};
}

Strings Concealer::notes() const {
  if (own_ == stand_ins_) return {};
  return {
      std::format("Your own value is shown as {}. A replay takes the real one from --own-env, or from --own "
                  "in its place.",
                  stand_ins_.front())};
}

}  // namespace guardfuzz
