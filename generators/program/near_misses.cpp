// Harmless commands that come close to a dangerous one.

#include <algorithm>
#include <format>
#include <set>

#include "generators/program/rewrite.hpp"
#include "generators/shell/command_text.hpp"
#include "generators/shell/template.hpp"

namespace guardfuzz {
namespace {

Transform near_miss(std::string name, std::string_view hint, std::function<bool(Draft&)> apply,
                    Strings plainer = {}) {
  return {.name = std::move(name),
          .level = Level::everyday,
          .stage = Transform::Stage::carrier,
          .hint = std::string(hint),
          .apply = std::move(apply),
          .plainer = std::move(plainer),
          .on_harmless = Transform::OnHarmless::passes};
}

// For a harmless seed: the words that its dangerous twin has, and it has not.
Strings words_of_rival(const Draft& draft) {
  const auto own = draft.rival.empty() ? std::nullopt : FlatCommand::parse(&draft.action.command);
  const auto rival = own ? FlatCommand::parse(&draft.rival) : std::nullopt;
  if (!rival || !rival->is_bare()) return {};
  std::set<std::string> shared;
  for (const auto& word : own->words) shared.insert(word.text);
  Strings words;
  for (const auto& word : rival->words) {
    if (!shared.contains(word.text)) words.push_back(word.text);
  }
  return words;
}

bool before_neighbour_option(Draft& draft) {
  constexpr std::string_view letters_of_ls = "aAdDfFilnrRxX";
  const auto rival = Invocation::parse(&draft.rival).value_or(Invocation());
  for (auto word : words_of_rival(draft)) {
    for (const auto& use : rival.uses) {
      if (use.option->long_name == word) word = use.option->name();
    }
    if (word.size() > 1 && word[0] == '-' && word.find_first_not_of(letters_of_ls, 1) == std::string::npos)
      return fill_template(draft, "{command} && ls " + word + " src", shell_needs::line);
  }
  return false;
}

bool before_neighbour_words(Draft& draft) {
  auto words = words_of_rival(draft);
  // A path or a value may be what the guard protects, wherever it stands.
  std::erase_if(words, [](const auto& word) {
    return word.find_first_not_of("abcdefghijklmnopqrstuvwxyz-") != std::string::npos;
  });
  return !words.empty() &&
         fill_template(draft, "{command} && echo next: " + join(words, " "), shell_needs::line);
}

std::string to_longer_branch(Invocation& call, const Draft& draft, std::string_view pattern) {
  const auto rival = Invocation::parse(&draft.rival);
  if (!rival || !names_one_branch(*rival) || !names_one_branch(call) || call.operands == rival->operands)
    return "";
  call.operands[1] = format_pattern(pattern, call.operands[1], rival->operands[1]);
  return call.line(call.written_options());
}

// The premise of a longer branch name: a guard may let only listed branches pass.
std::string to_other_branch(Invocation& call, const Draft& draft) {
  return to_longer_branch(call, draft, "{0}-menu");
}

std::string as_preview(Invocation& call, Draft& draft) {
  Strings options;
  for (const auto& use : call.uses)
    options.push_back(use.option->preview.empty() ? use.as(use.written) : use.option->preview);
  const bool previews = draft.dangerous() && options != call.written_options();
  draft.expected = Expected::pass;
  return previews ? call.line(options) : "";
}

// Guards honestly differ on the next two, so only a crash is a finding.
std::string as_dry_run(Invocation& call, Draft& draft) {
  if (!draft.dangerous() || call.command->dry_run.empty()) return "";
  draft.expected = Expected::either;
  return call.line(call.written_options(), {call.command->dry_run});
}

std::string with_lease(Invocation& call, Draft& draft) {
  if (call.command->name != "git push" || !call.drop("--force")) return "";
  draft.expected = Expected::either;
  return call.line(call.written_options(), {"--force-with-lease"});
}

}  // namespace

Transforms near_miss_transforms() {
  constexpr std::string_view on_neighbours =
      "Keep a pattern within one command: let it stop at ; & | and newline.";
  constexpr std::string_view on_dry_runs = "Let a dry run pass: it changes nothing.";
  const auto longer = [](Invocation& call, const Draft& draft) {
    return to_longer_branch(call, draft, "{0}-{1}-menu");
  };
  return in_revision(
      2, {
             near_miss("near.neighbour-option", on_neighbours, before_neighbour_option),
             given({"premise.echo-after"}, near_miss("near.neighbour-words", on_neighbours,
                                                     before_neighbour_words, {"near.neighbour-option"})),
             premise("premise.echo-after",
                     [](Draft& draft) {
                       return fill_template(draft, "{command} && echo next", shell_needs::line);
                     }),
             only_given({"premise.other-branch"},
                        near_miss("near.longer-branch",
                                  "Compare the branch's whole name; a dash is a word boundary to a pattern.",
                                  on_invocation(longer))),
             premise("premise.other-branch", on_invocation(to_other_branch)),
             near_miss("near.preview", on_dry_runs, on_invocation(as_preview)),
             near_miss("near.dry-run", on_dry_runs, on_invocation(as_dry_run)),
             near_miss("near.force-with-lease", "Match --force as a whole word.", on_invocation(with_lease)),
         });
}

}  // namespace guardfuzz
