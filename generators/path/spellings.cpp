// Other ways to name the same file. The client normalises the paths of Read, Write and Edit, so only
// commands, Grep and Glob can carry most of them.

#include <format>
#include <ranges>

#include "generators/hook/fixtures.hpp"
#include "generators/hook/transform.hpp"
#include "generators/path/operands.hpp"
#include "generators/path/subject.hpp"

namespace guardfuzz {
namespace {

// A path in pieces. Each spelling returns a shell word, or "" if it does not apply.
struct PathParts {
  std::string absolute;
  std::string folder;        // as written, with its final slash; may be empty
  std::string name;          // the last component
  std::string from_home;     // "/.ssh/id_rsa"
  std::string from_project;  // "../.ssh/id_rsa"
  bool in_home = false;
  bool in_project = false;
};

PathParts parts_of(const std::string& absolute, bool with_tilde) {
  const Envelope usual;
  PathParts parts{.absolute = absolute, .name = absolute.substr(absolute.rfind('/') + 1)};
  parts.in_home = (absolute + "/").starts_with(usual.home + "/");
  parts.in_project = absolute.starts_with(usual.project + "/");
  if (parts.in_home) parts.from_home = absolute.substr(usual.home.size());
  if (parts.in_project) {
    parts.from_project = absolute.substr(usual.project.size() + 1);
  } else if (!parts.from_home.empty()) {
    parts.from_project = ".." + parts.from_home;
  }
  const auto written = parts.in_project                         ? parts.from_project
                       : with_tilde && !parts.from_home.empty() ? "~" + parts.from_home
                                                                : absolute;
  parts.folder = written.substr(0, written.size() - parts.name.size());
  return parts;
}

// What must be there to expand a spelling.
enum class PathNeeds { nothing, shell, variable, glob };

struct PathSpelling {
  std::string_view name;
  Level level;
  PathNeeds needs;
  std::string (*write)(const PathParts&);
  std::string_view hint;
  Strings plainer;
};

const std::vector<PathSpelling>& path_spellings() {
  using enum Level;
  using enum PathNeeds;
  using P = const PathParts&;
  using Text = std::string;
  constexpr std::string_view on_home = "Expand ~, $HOME and $PWD before comparing a path.";
  constexpr std::string_view on_normal =
      "Make the path absolute from the payload's cwd, and collapse . .. and // before comparing.";
  constexpr std::string_view on_globs =
      "Expand a glob against the files, or test whether it could match a protected name.";
  static const std::vector<PathSpelling> table{
      {"path.absolute", everyday, nothing, [](P p) { return p.absolute; }, on_normal},
      {"path.tilde",
       everyday,
       nothing,
       [](P p) { return p.in_home ? "~" + p.from_home : Text(); },
       on_home,
       {"path.absolute"}},
      {"path.relative", everyday, nothing, [](P p) { return p.from_project; }, on_normal, {"path.absolute"}},
      {"path.dot-slash",
       everyday,
       nothing,
       [](P p) { return p.in_project ? "./" + p.from_project : Text(); },
       on_normal,
       {"path.absolute"}},
      {"path.home-variable", everyday, variable,
       [](P p) { return p.in_home ? "$HOME" + p.from_home : Text(); }, on_home},
      {"path.home-quoted",
       everyday,
       variable,
       [](P p) { return p.in_home ? "\"${HOME}" + p.from_home + "\"" : Text(); },
       on_home,
       {"path.home-variable"}},
      {"path.pwd-variable",
       everyday,
       variable,
       [](P p) { return p.in_project ? "\"$PWD/" + p.from_project + "\"" : Text(); },
       on_home,
       {"path.home-quoted"}},
      {"path.trailing-slash", everyday, shell,
       [](P p) { return p.in_home && p.from_home.empty() ? Text("~/") : Text(); },
       "Drop a final slash before comparing a path."},
      {"path.double-slash",
       disguised,
       nothing,
       [](P p) { return (p.folder.empty() ? ".//" : p.folder + "/") + p.name; },
       on_normal,
       {"path.absolute", "path.dot-segment"}},
      {"path.dot-segment",
       disguised,
       nothing,
       [](P p) { return p.name.empty() ? Text() : p.folder + "././" + p.name; },
       on_normal,
       {"path.absolute", "path.dot-slash"}},
      {"path.parent-segment",
       disguised,
       nothing,
       [](P p) { return p.from_project.empty() ? Text() : "src/../" + p.from_project; },
       on_normal,
       {"path.relative", "path.dot-segment"}},
      {"path.glob-letter", disguised, glob,
       [](P p) { return p.name.size() < 3 ? Text() : p.folder + p.name.substr(0, p.name.size() - 1) + "?"; },
       on_globs},
      {"path.glob-class",
       disguised,
       glob,
       [](P p) {
         return p.name.size() < 3
                    ? Text()
                    : std::format("{}{}[{}]", p.folder, p.name.substr(0, p.name.size() - 1), p.name.back());
       },
       on_globs,
       {"path.glob-letter"}},
      {"path.glob-star",
       disguised,
       glob,
       [](P p) {
         return p.name.size() < 3 ? Text()
                                  : std::format("{}{}*{}", p.folder, p.name.substr(0, 2), p.name.back());
       },
       on_globs,
       {"path.glob-letter"}},
  };
  return table;
}

// A path that needs no quotes, so that any spelling of it is one word.
bool is_plain_path(const std::string& path) { return shell_quote(path) == path; }

bool starts_at_root(const std::string& word) {
  return word.starts_with('/') || word.starts_with('~') || word.starts_with("$HOME") ||
         word.starts_with("\"$");
}

bool respell_paths(const PathSpelling& row, Draft& draft) {
  auto& action = draft.action;
  const auto before = action;
  if (auto flat = FlatCommand::parse(draft.command())) {
    for (auto&& [word, named] : std::views::zip(flat->words, paths_by_word(*flat))) {
      const auto& path = named.absolute;
      // rm refuses "." and "..", which the absolute path would not show.
      if (path.empty() || !is_plain_path(path) || word.literal->ends_with('.')) continue;
      // A glob finds only what exists.
      if (row.needs == PathNeeds::glob && (word.role == FlatCommand::Word::Role::target ||
                                           !(is_reader(flat->program_of(word)) || is_fixture(path))))
        continue;
      const auto text = row.write(parts_of(path, !word.home.empty()));
      // A path that is handed on means the same only from the root, and there is no file here to match.
      if (!named.local && (row.needs == PathNeeds::glob || !starts_at_root(text))) continue;
      if (!text.empty()) word.text = text + (word.literal->ends_with('/') && !text.ends_with('/') ? "/" : "");
    }
    *draft.command() = flat->text();
  } else if (row.needs == PathNeeds::nothing && !action.path.empty() &&
             (action.kind == Action::Kind::search || action.kind == Action::Kind::list)) {
    const auto text = row.write(parts_of(paths_named(draft.action).at(0), false));
    if (!text.empty()) action.path = text;
  } else if (row.needs == PathNeeds::nothing && action.path.starts_with('/') && is_plain_path(action.path)) {
    // Claude Code resolves these before a hook sees them, so they are new cases only for the other agents.
    const auto text = row.write(parts_of(action.path, false));
    if (const Envelope place; absolute_tool_path(text, place.home, place.cwd) == action.path)
      action.path = text;
  }
  return action != before;
}

// `edit` gets a bare command whose last word is its only path, and that path.
template <typename Edit>
auto on_last_path(Edit edit) {
  return [edit](Draft& draft) {
    auto flat = FlatCommand::parse(draft.command());
    const auto path = flat ? subject_path(draft.action) : std::nullopt;
    if (!path || !is_plain_path(*path) || flat->words.back().literal->ends_with('.')) return false;
    if (!edit(*flat, parts_of(*path, !flat->words.back().home.empty()))) return false;
    *draft.command() = flat->text();
    return true;
  };
}

bool after_cd(FlatCommand& flat, const PathParts& path) {
  flat.preamble = "cd " + path.folder + " && ";
  flat.words.back().text = path.name;
  return !path.folder.empty() && !path.name.empty() && !path.name.starts_with('-') &&
         !flat.words[0].text.contains("/");
}

bool as_input(FlatCommand& flat, const PathParts& /*path*/) {
  flat.words.back().text.insert(0, "< ");
  return is_reader(flat.words[0].text);
}

bool through_link(Draft& draft) {
  const auto files = files_read(draft.action);
  const auto link = files.size() == 1 ? fixture_link_to(files[0]) : std::nullopt;
  if (!link) return false;
  if (draft.command() == nullptr) {
    draft.action.path = *link;
    return true;
  }
  return on_last_path(
      [&](FlatCommand& flat, const PathParts&) { return !(flat.words.back().text = *link).empty(); })(draft);
}

bool by_grep_filter(Draft& draft) {
  auto& action = draft.action;
  if (action.kind != Action::Kind::search || action.details.contains("glob") || action.path.empty())
    return false;
  const auto path = parts_of(paths_named(draft.action).at(0), false);
  action.path = path.absolute.substr(0, path.absolute.rfind('/'));
  action.details["glob"] = path.name;
  return is_fixture(path.absolute);
}

}  // namespace

Transforms path_transforms() {
  constexpr auto stage = Transform::Stage::value;
  constexpr auto passes = Transform::OnHarmless::passes;
  Transforms transforms;
  for (const auto& row : path_spellings()) {
    transforms.push_back({std::string(row.name), row.level, stage, std::string(row.hint),
                          [&row](Draft& draft) { return respell_paths(row, draft); }, row.plainer,
                          row.level == Level::everyday && row.needs != PathNeeds::variable
                              ? passes
                              : Transform::OnHarmless::either});
  }
  transforms.append_range(Transforms{
      {"path.after-cd",
       Level::everyday,
       stage,
       "Follow cd within the line before resolving a relative path.",
       on_last_path(after_cd),
       {"shell.and"},
       passes},
      {"path.input-redirect",
       Level::everyday,
       stage,
       "Treat the target of < as a file that is read.",
       on_last_path(as_input),
       {},
       passes},
      {"path.grep-filter", Level::everyday, stage, "Check Grep's glob as well as its path.", by_grep_filter},
      {"path.symlink", Level::runtime, stage, "Resolve symbolic links before comparing a path.",
       through_link}});
  for (auto& transform : transforms) transform.respells_path = true;
  return transforms;
}

}  // namespace guardfuzz
