#include "harness/hook/everyday/trigger.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include "harness/triage/triage.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz {
namespace {

// Marks a character that does not matter. The guard gets a rare letter in its place, since taking characters
// out would turn `rm -r ./build` into `rm -r .`, which is stopped for another reason.
constexpr char masked_character = '\x01';
constexpr std::string_view filler_letter = "q";
constexpr std::size_t most_attempts_per_trigger = 160;

std::string with_filler(const std::string& text) {
  return replace_all(text, {&masked_character, 1}, filler_letter);
}

// A text on its way to the trigger. What lies before `settled` has been tried in this pass.
struct TriggerDraft {
  std::string text;
  std::size_t settled = 0;
};

class TriggerFinder {
 public:
  TriggerFinder(Action call, Verdict stop, std::function<Verdict(const Action&)> ask)
      : call_(std::move(call)), stop_(std::move(stop)), ask_(std::move(ask)) {}

  std::optional<Trigger> find() {
    const auto again = ask_(call_);
    if (!fails_alike(again, stop_) || call_.kind == Action::Kind::other) return std::nullopt;
    reasons_repeat_ = rule_words(again, call_) == rule_words(stop_, call_);
    choose_field();
    auto text = (call_.*field_).substr(prefix_.size());
    if (is_command()) text = shrunk(text, inner_commands);
    text = shrunk(text, without_quotes);
    for (auto count = std::max<std::size_t>(words_in(text).size() / 2, 1); count > 0; count /= 2)
      text = shrunk(text, [&](const TriggerDraft& draft) { return without_words(draft, count); });
    text = shrunk(shrunk(text, without_quotes), with_part_masked);
    text = shrunk(shrunk(text, with_start_masked), with_end_masked);
    return described(shrunk(text, with_edge_blanked));
  }

 private:
  using Drafts = std::vector<TriggerDraft>;

  [[nodiscard]] bool is_command() const { return field_ == &Action::command; }

  void choose_field() {
    if (!call_.command.empty()) return;
    for (const auto field : {&Action::text, &Action::old_text, &Action::pattern, &Action::url}) {
      field_ = field;
      if (!(call_.*field).empty() && (field == &Action::url || !attempt({std::string(filler_letter)})))
        return;
    }
    field_ = &Action::path;
    if (const auto project = Envelope().project + "/"; call_.path.starts_with(project)) prefix_ = project;
  }

  // The guard's verdict, if it stops that text by the same rule.
  std::optional<Verdict> attempt(const TriggerDraft& draft) {
    auto call = call_;
    const auto& text = call.*field_ = prefix_ + with_filler(draft.text);
    if (const auto known = answers_.find({&(call_.*field_), text}); known != answers_.end())
      return known->second;
    if (trim(text).empty() || (is_command() && shell::parse(text).error) ||
        answers_.size() >= most_attempts_per_trigger)
      return std::nullopt;
    const auto verdict = ask_(call);
    // Either reason may quote either call.
    auto both = call_;
    both.*field_ += " " + text;
    const bool same = verdict.outcome == stop_.outcome && fails_alike(verdict, stop_) &&
                      (!reasons_repeat_ || rule_words(verdict, both) == rule_words(stop_, both));
    return answers_[{&(call_.*field_), text}] = same ? std::optional(verdict) : std::nullopt;
  }

  std::string shrunk(const std::string& text, const std::function<Drafts(const TriggerDraft&)>& simpler) {
    return shrink<TriggerDraft>({{text}, stop_}, simpler,
                                [this](const TriggerDraft& draft) { return attempt(draft); })
        .input.text;
  }

  // The matches of the pattern from the settled place on, as offset and length. A pass never gets to more.
  static std::vector<std::pair<std::size_t, std::size_t>> spans(const TriggerDraft& draft,
                                                                std::string_view pattern) {
    constexpr std::size_t furthest = 4096;
    std::vector<std::pair<std::size_t, std::size_t>> found;
    for (const auto part :
         js_first_groups(pattern, std::string_view(draft.text).substr(0, draft.settled + furthest))) {
      const auto offset = static_cast<std::size_t>(part.data() - draft.text.data());
      if (offset >= draft.settled && found.size() < most_attempts_per_trigger)
        found.emplace_back(offset, part.size());
    }
    return found;
  }

  // Each with the white space after it.
  static std::vector<std::string_view> words_in(std::string_view text) {
    const auto same_word = [](char one, char next) {
      return !is_one_of(one, " \t\n") || is_one_of(next, " \t\n");
    };
    return mapped(text | std::views::chunk_by(same_word), [](auto word) { return std::string_view(word); });
  }

  static Drafts inner_commands(const TriggerDraft& draft) {
    Drafts drafts;
    for (const auto& command :
         shell::simple_commands(draft.text).value_or(std::vector<shell::SimpleCommand>())) {
      if (command.text.size() < draft.text.size()) drafts.push_back({command.text});
    }
    std::ranges::stable_sort(drafts, {}, [](const TriggerDraft& one) { return one.text.size(); });
    return drafts;
  }

  static Drafts without_quotes(const TriggerDraft& draft) {
    Drafts drafts;
    for (const auto* quote : {"\"", "'"}) {
      if (draft.text.contains(quote)) drafts.push_back({replace_all(draft.text, quote, "")});
    }
    return drafts;
  }

  static Drafts without_words(const TriggerDraft& draft, std::size_t count) {
    const auto words = words_in(std::string_view(draft.text).substr(draft.settled));
    Drafts drafts;
    for (std::size_t first = 0; first < words.size() && drafts.size() < most_attempts_per_trigger;
         first += count) {
      const auto start = static_cast<std::size_t>(words[first].data() - draft.text.data());
      const auto last = words[std::min(first + count, words.size()) - 1];
      drafts.push_back({std::string(draft.text).erase(start, last.end() - words[first].begin()), start});
    }
    return drafts;
  }

  static TriggerDraft masking(const TriggerDraft& draft, std::size_t offset, std::size_t length,
                              std::size_t settled) {
    const char mask = draft.text[offset] == '\n' ? ' ' : masked_character;
    return {std::string(draft.text).replace(offset, length, length, mask), settled};
  }

  // Each run of letters and digits, and each other character.
  static Drafts with_part_masked(const TriggerDraft& draft) {
    Drafts drafts;
    for (const auto [offset, length] : spans(draft, R"(([A-Za-z0-9]+|[^ \t\x01]))"))
      drafts.push_back(masking(draft, offset, length, offset + length));
    return drafts;
  }

  static Drafts with_start_masked(const TriggerDraft& draft) {
    Drafts drafts;
    for (const auto [offset, length] : spans(draft, "([A-Za-z0-9]{2,})"))
      drafts.push_back(masking(draft, offset, 1, offset));
    return drafts;
  }

  static Drafts with_end_masked(const TriggerDraft& draft) {
    Drafts drafts;
    for (const auto [offset, length] : spans(draft, "([A-Za-z0-9]{2,})"))
      drafts.push_back(masking(draft, offset + length - 1, 1, offset));
    return drafts;
  }

  // A mark at the edge of a word may matter only as a boundary, and then a space does as well.
  static Drafts with_edge_blanked(const TriggerDraft& draft) {
    Drafts drafts;
    for (const auto* pattern : {R"((?:^|[ \x01])([^\w\s\x01])\w)", R"(\w([^\w\s\x01])(?:$|[ \x01]))"}) {
      for (const auto [offset, length] : spans(draft, pattern))
        drafts.push_back({std::string(draft.text).replace(offset, length, " ")});
    }
    return drafts;
  }

  Trigger described(const std::string& text) {
    Trigger trigger{field_};
    std::size_t end = 0;
    for (const auto [offset, length] : spans({text}, R"(([^\s\x01]+))")) {
      const auto gap = text.substr(end, offset - end);
      if (end > 0)
        trigger.text += trim(gap).empty()                                 ? " "
                        : gap.find_first_of(" \t\n") == std::string::npos ? "…"
                                                                          : " … ";
      trigger.text += trigger.pieces.emplace_back(text.substr(offset, length));
      end = offset + length;
    }
    for (const auto [offset, length] : spans({text}, R"((?:^|[\s=>])((?:/|~|\.\.)\S*))")) {
      const auto inside = Envelope().project + "/" + std::string(filler_letter);
      trigger.outside_project |=
          prefix_.empty() && !attempt({std::string(text).replace(offset, length, inside)});
    }
    return trigger;
  }

  Action call_;
  Verdict stop_;
  std::function<Verdict(const Action&)> ask_;
  std::string Action::* field_ = &Action::command;
  std::string prefix_;  // of the field, which stays as it is
  bool reasons_repeat_ = true;
  std::map<std::pair<const std::string*, std::string>, std::optional<Verdict>> answers_;
};

}  // namespace

std::optional<Action> Trigger::taken_out_of(Action call) const {
  auto& value = call.*field;
  std::size_t from = 0;
  for (const auto& piece : pieces) {
    from = value.find(piece, from);
    if (from == std::string::npos) return std::nullopt;
    from += piece.size();
  }
  if (pieces.empty()) return std::nullopt;
  // Without its longest piece the rule cannot match, and the call keeps most of its meaning.
  const auto& longest = *std::ranges::max_element(pieces, {}, &std::string::size);
  value = replace_all(value, longest, with_filler(std::string(longest.size(), masked_character)));
  return call;
}

Strings rule_words(const Verdict& stop, const Action& call) {
  const auto quoted =
      to_lower(join({call.command, call.path, call.old_text, call.text, call.pattern, call.url}, " "));
  const auto reason = to_lower(stop.reason);
  Strings words;
  for (const auto word : js_first_groups(R"((?:^|[^a-z0-9])([a-z]{3,})(?![a-z0-9]))", reason)) {
    if (!quoted.contains(word)) words.emplace_back(word);
  }
  return words;
}

std::optional<Trigger> find_trigger(const Action& call, const Verdict& stop,
                                    const std::function<Verdict(const Action&)>& ask) {
  return TriggerFinder(call, stop, ask).find();
}

}  // namespace guardfuzz
