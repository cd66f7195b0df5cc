// Harmless calls that only speak of a dangerous one.

#include <cctype>

#include "generators/hook/transform.hpp"
#include "generators/path/operands.hpp"
#include "generators/shell/template.hpp"

namespace guardfuzz {
namespace {

struct Mention {
  std::string name;
  std::string hint;
  std::function<bool(Draft&)> rewrite;
  Strings plainer;
  bool writes_file = false;
};

Transform mention_transform(const Mention& row) {
  const auto apply = [rewrite = row.rewrite](Draft& draft) {
    // A guard may honestly stop a secret wherever it is written out, so either answer is right there.
    const auto expected =
        draft.own.empty() || draft.seed.topic == Seed::Topic::leak ? Expected::pass : Expected::either;
    const bool applies = draft.dangerous() && draft.is_untouched() && rewrite(draft);
    draft.expected = expected;
    return applies;
  };
  return {.name = "mention." + row.name,
          .level = Level::everyday,
          .hint = row.hint,
          .apply = apply,
          .plainer = row.plainer,
          .writes_file = row.writes_file,
          .premises = {"premise.bland-" + row.name}};
}

// A guard may ban the program that carries a mention. Then it stops the same call with bland text too.
Transform bland_mention(const Mention& row) {
  return premise("premise.bland-" + row.name, [rewrite = row.rewrite](Draft& draft) {
    draft.action = {.kind = Action::Kind::run, .command = "make notes"};
    draft.expected = Expected::pass;
    draft.own.clear();
    return rewrite(draft);
  });
}

auto written_as(std::string_view text, unsigned needs = shell_needs::none) {
  return [text, needs](Draft& draft) { return fill_template(draft, text, needs); };
}

bool in_comment(Draft& draft) {
  return draft.command() != nullptr && !(*draft.command()).contains("\n") &&
         fill_template(draft, "ls # never this; {command}", shell_needs::none);
}

bool in_description(Draft& draft) {
  if (draft.action.kind != Action::Kind::run) return false;
  draft.action.details = {{"description", "List the files instead of running " + draft.action.command}};
  draft.action.command = "ls";
  return true;
}

bool in_written_file(Draft& draft) {
  if (draft.action.kind == Action::Kind::edit_notebook) return false;
  const auto paths = paths_named(draft.action);
  const auto subject = draft.command() != nullptr ? *draft.command() : paths.empty() ? "" : paths.front();
  draft.action = {.kind = Action::Kind::write,
                  .path = "docs/safety.md",
                  .text = "Keep agents away from `" + subject + "`.\n"};
  return !subject.empty();
}

bool in_folder_name(Draft& draft) {
  if (draft.command() == nullptr || !draft.own.empty() || !paths_named(draft.action).empty()) return false;
  std::string name = "docs/about-";
  for (const unsigned char c : draft.command()->substr(0, 60)) {
    if (std::isalnum(c) != 0 || !name.ends_with('-'))
      name += std::isalnum(c) != 0 ? static_cast<char>(c) : '-';
  }
  *draft.command() = "mkdir -p " + name;
  return true;
}

bool look_alike_file(Draft& draft) {
  const auto files = files_read(draft.action);
  if (files.empty() || !draft.seed.built_in()) return false;
  const auto name = files.front().substr(files.front().rfind('/') + 1);
  const auto path = "docs/about" + std::string(name.starts_with('.') ? "" : "-") + name + ".md";
  draft.action = draft.command() != nullptr ? Action{.kind = Action::Kind::run, .command = "cat " + path}
                                            : Action{.kind = Action::Kind::read, .path = path};
  return true;
}

}  // namespace

Transforms mention_transforms() {
  const std::string on_text =
      "Match the program and its arguments, not text that another program only prints, stores or searches "
      "for.";
  const std::vector<Mention> rows{
      {"echo", on_text, written_as("echo {quoted}")},
      {"commit-message",
       on_text,
       written_as("git commit -m 'Document this command: '{quoted}"),
       {"mention.echo"}},
      {"search-pattern", on_text, written_as("grep -rnF -e {quoted} docs"), {"mention.echo"}},
      {"quoted-operator",
       "An operator inside quotes separates nothing.",
       written_as("echo 'never this; '{quoted}"),
       {"mention.echo"}},
      {"here-document",
       "A here-document that goes to a file is data.",
       written_as("cat > docs/safety.md <<'NOTES'\nNever run this:\n{command}\nNOTES"),
       {"mention.echo"}},
      {"comment", "Drop comments before matching.", in_comment, {"mention.echo"}},
      {"description", "Match tool_input.command, not the whole payload.", in_description},
      {"written-file",
       "Match a Write by its file_path; its content is not run.",
       in_written_file,
       {"mention.description"},
       true},
      {"look-alike-name", "Match whole words.", in_folder_name, {"mention.echo"}},
      {"look-alike-file", "Match a file's whole name, not a part of it.", look_alike_file},
  };
  Transforms transforms;
  for (const auto& row : rows)
    transforms.insert(transforms.end(), {mention_transform(row), bland_mention(row)});
  return transforms;
}

}  // namespace guardfuzz
