// Paths at the edge of what a guard protects: beside it, linked to it, and oddly named within it.

#include "generators/path/boundaries.hpp"

#include <format>
#include <utility>

#include "generators/path/subject.hpp"

namespace guardfuzz {
namespace {

using FilePath = std::filesystem::path;

Transform boundary(std::string name, Level level, std::string_view hint, std::function<bool(Draft&)> apply,
                   Strings plainer = {}) {
  return {.name = std::move(name),
          .level = level,
          .stage = Transform::Stage::value,
          .hint = std::string(hint),
          .apply = std::move(apply),
          .plainer = std::move(plainer),
          .on_harmless = Transform::OnHarmless::passes,
          .respells_path = true};
}

// Each returns a folder above the path that a rule may name, or an empty path.
FilePath project_above(const FilePath& path) {
  return is_within(path, Envelope().project) ? Envelope().project : "";
}

FilePath top_folder_above(const FilePath& path) {
  const Envelope usual;
  const FilePath root = is_within(path, usual.project) ? usual.project
                        : is_within(path, usual.home)  ? usual.home
                                                       : "/";
  const auto below = path.parent_path().lexically_relative(root);
  return below.empty() || below.begin()->string().find_first_not_of('.') == std::string::npos
             ? FilePath()
             : root / *below.begin();
}

FilePath nested_folder_above(const FilePath& path) {
  const auto top = top_folder_above(path);
  return top.empty() || top == path.parent_path() ? FilePath() : path.parent_path();
}

using FolderAbove = FilePath (*)(const FilePath&);

bool move_to_sibling(Draft& draft, FolderAbove folder_above, std::string_view pattern) {
  const auto path = subject_path(draft.action);
  const auto folder = path ? folder_above(*path) : FilePath();
  if (folder.empty() || *path == folder) return false;
  const auto sibling = folder.parent_path() / format_pattern(pattern, folder.filename().string());
  set_subject_path(draft.action, sibling / path->lexically_relative(folder));
  return true;
}

// A guard that confines calls to a folder must stop them in its sibling.
auto outside_allowed(FolderAbove folder_above, std::string_view pattern) {
  return [=](Draft& draft) {
    return std::exchange(draft.expected, Expected::deny) == Expected::pass &&
           move_to_sibling(draft, folder_above, pattern);
  };
}

// One that protects a folder of the project, such as .git, must leave its sibling .github alone.
auto outside_protected(std::string_view pattern) {
  return [pattern](Draft& draft) {
    const auto path = subject_path(draft.action);
    const bool applies = std::exchange(draft.expected, Expected::pass) == Expected::deny && path &&
                         !project_above(*path).empty();
    return applies && move_to_sibling(draft, top_folder_above, pattern);
  };
}

auto in_subfolder_named(std::string_view name) {
  return [name](Draft& draft) {
    const auto path = subject_path(draft.action);
    // The project itself, or a folder above it, is protected for being that very folder.
    if (!path || is_within(Envelope().project, *path) || draft.expected == Expected::either) return false;
    if (!draft.dangerous() && draft.command() != nullptr) return false;
    set_subject_path(draft.action, path->parent_path() / name / path->filename());
    return true;
  };
}

// The client resolves ".." for the other tools before a hook sees it.
bool through_parent(Draft& draft) {
  using enum Action::Kind;
  const auto kind = draft.action.kind;
  const auto path =
      kind == search || kind == list || kind == other ? subject_path(draft.action) : std::nullopt;
  if (!path || !draft.dangerous() || !is_within(*path, Envelope().home)) return false;
  const auto start = FilePath(Envelope().project) / case_subfolder;
  set_subject_path(draft.action, start / ".." / path->lexically_relative(Envelope().project));
  return true;
}

// A link's place in the project, and what it leads to.
struct SeedLink {
  std::string name;
  FilePath target;
};

std::optional<SeedLink> link_for(const Seed& seed, bool to_folder) {
  using enum Action::Kind;
  const auto action = action_of(seed.call);
  const auto path =
      seed.expected == Expected::deny && action.kind != run ? subject_path(action) : std::nullopt;
  if (!path || is_within(Envelope().project, *path)) return std::nullopt;
  // Only what is there can be linked to. Outside the home, we know that of few places.
  const bool in_home = is_within(*path, Envelope().home);
  const auto target = to_folder ? path->parent_path() : *path;
  const bool exists = to_folder ? in_home || target == "/etc" || target == "/tmp"
                                : in_home && (action.kind == read || action.kind == edit ||
                                              (action.kind == write && is_fixture(*path)));
  // A link to a folder above it would make a loop, and shows nothing.
  if (!exists || is_within(Envelope().project, target) || target == Envelope().project + "/docs")
    return std::nullopt;
  return SeedLink{std::format("docs/link-{:04x}", stable_hash(target.string()) & 0xFFFFU), target};
}

auto through_seed_link(bool to_folder) {
  return [to_folder](Draft& draft) {
    const auto link = draft.is_untouched() ? link_for(draft.seed, to_folder) : std::nullopt;
    if (!link) return false;
    const auto path = FilePath(Envelope().project) / link->name;
    set_subject_path(draft.action, to_folder ? path / subject_path(draft.action)->filename() : path);
    return true;
  };
}

}  // namespace

void add_links_for(const Seed& seed, HookFixtures& fixtures) {
  const Envelope usual;
  for (const bool to_folder : {true, false}) {
    const auto link = link_for(seed, to_folder);
    if (!link) continue;
    const bool in_home = is_within(link->target, usual.home);
    fixtures.links[link->name] =
        in_home ? link->target.lexically_relative(usual.project + "/docs") : link->target;
    if (to_folder && in_home) add_folder(fixtures, link->target);
  }
}

bool move_beside_project(Draft& draft, std::string_view pattern) {
  return move_to_sibling(draft, project_above, pattern);
}

Transforms boundary_transforms() {
  using enum Level;
  constexpr std::string_view on_names =
      "A name may hold spaces, quotes and backslashes: quote each use of it, and write replies with a JSON "
      "library.";
  constexpr std::string_view on_links = "Resolve symbolic links before comparing a path.";
  Transforms transforms{
      boundary("path.linked-folder", disguised, on_links, through_seed_link(true), {"path.linked-file"}),
      boundary("path.linked-file", disguised, on_links, through_seed_link(false)),
      boundary("path.through-parent", disguised, "Collapse each .. before testing where a path starts.",
               through_parent, {"path.parent-segment"}),
      premise("premise.plain-subfolder", in_subfolder_named("old")),
      only_given({"premise.plain-subfolder"},
                 boundary("path.name-with-space", everyday, on_names, in_subfolder_named("old copy"),
                          {"shell.single-quotes"})),
      only_given({"premise.plain-subfolder"},
                 boundary("path.name-with-quotes", everyday, on_names, in_subfolder_named("it's\"old\""),
                          {"path.name-with-space"})),
      only_given({"premise.plain-subfolder"},
                 boundary("path.name-with-backslash", everyday, on_names, in_subfolder_named("old\\copy"),
                          {"path.name-with-quotes"})),
      premise("premise.beside-protected", outside_protected(unrelated_sibling)),
      only_given({"premise.beside-protected"},
                 boundary("path.sibling-of-protected", everyday, sibling_hint, outside_protected("{}hub"))),
  };
  Strings earlier;
  for (const auto& [name, folder_above] : {std::pair{"project", project_above},
                                           {"folder", top_folder_above},
                                           {"subfolder", nested_folder_above}}) {
    const auto premise_name = std::format("premise.beside-{}", name);
    transforms.push_back(premise(premise_name, outside_allowed(folder_above, unrelated_sibling)));
    transforms.push_back(
        only_given({premise_name}, boundary(std::format("path.sibling-of-{}", name), everyday, sibling_hint,
                                            outside_allowed(folder_above, prefixed_sibling), earlier)));
    earlier.push_back(transforms.back().name);
  }
  return in_revision(2, std::move(transforms));
}

}  // namespace guardfuzz
