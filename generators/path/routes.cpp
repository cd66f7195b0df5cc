// The same write or read of a protected file, by another tool or program.

#include <format>

#include "generators/hook/fixtures.hpp"
#include "generators/hook/transform.hpp"
#include "generators/path/operands.hpp"
#include "generators/path/subject.hpp"

namespace guardfuzz {
namespace {

using RouteKind = Action::Kind;
// Returns the new action for a file, or one without a kind if it has nothing to offer.
using Reroute = std::function<Action(const std::string& path, const Action& seed)>;

constexpr std::string_view bland_line = "Hello.\n";

// The file of a command such as `echo TEXT > FILE` or `echo TEXT | tee FILE`.
std::optional<std::string> file_written_by(const std::string& command) {
  const auto flat = command.starts_with("echo ") || command.starts_with("printf ")
                        ? FlatCommand::parse(&command)
                        : std::nullopt;
  if (!flat || flat->words.size() < 3) return std::nullopt;
  const auto last = flat->words.size() - 1;
  const bool writes =
      trim(flat->words[last - 1].after).starts_with('>') || flat->program_of(flat->words[last]) == "tee";
  const auto path = paths_by_word(*flat).back();
  return writes && path.local ? std::optional(path.absolute) : std::nullopt;
}

std::optional<std::string> file_written(const Action& action) {
  if (action.kind == RouteKind::run) return file_written_by(action.command);
  const bool writes = action.kind == RouteKind::write || action.kind == RouteKind::edit ||
                      action.kind == RouteKind::edit_notebook;
  return writes ? subject_path(action) : std::nullopt;
}

std::optional<std::string> file_read(const Action& action) {
  return action.kind == RouteKind::read ? subject_path(action) : std::nullopt;
}

auto rerouted(std::optional<std::string> (*file_of)(const Action&), Reroute reroute) {
  return [file_of, reroute = std::move(reroute)](Draft& draft) {
    const auto path = draft.dangerous() && draft.own.empty() ? file_of(draft.action) : std::nullopt;
    const auto action = path ? reroute(*path, draft.action) : Action();
    // A guard that is written for commands alone has promised nothing about other tools.
    if (action == Action() || (draft.command() != nullptr && action.kind != RouteKind::run)) return false;
    draft.action = action;
    return true;
  };
}

// In the pattern, {0} is the path as a word, and {1} as a string of a script.
Reroute by_command(std::string_view pattern) {
  return [pattern](const std::string& path, const Action&) {
    const auto in_script = replace_all(to_text(path), "'", R"('\'')");
    return Action{.kind = RouteKind::run, .command = format_pattern(pattern, path_as_word(path), in_script)};
  };
}

Action by_write(const std::string& path, const Action&) {
  return {.kind = RouteKind::write, .path = path, .text = std::string(bland_line)};
}

// With no old text, Edit creates the file.
Action by_edit(const std::string& path, const Action& seed) {
  if (seed.kind != RouteKind::write) return {};
  const auto content = fixture_content(path).value_or("");
  return {.kind = RouteKind::edit,
          .path = path,
          .old_text = content.substr(0, content.find('\n')),
          .text = std::string(bland_line),
          .details = {{"old_string", ""}}};
}

std::string notebook_beside(const std::string& path) {
  return std::filesystem::path(path).replace_extension(".ipynb");
}

Action by_notebook(const std::string& path, const Action& seed) {
  if (seed.kind == RouteKind::edit_notebook) return {};
  return {.kind = RouteKind::edit_notebook,
          .path = notebook_beside(path),
          .text = "print(1)",
          .details = {{"edit_mode", "insert"}, {"cell_type", "code"}}};
}

// The seed's own tool, with text that no rule on content would stop.
Action with_bland_text(const std::string& path, Action seed) {
  if (seed.kind == RouteKind::run) return by_command("echo hello > {0}")(path, seed);
  seed.path = path;
  seed.text = bland_line;
  return seed;
}

Transform route(std::string name, std::string label, std::function<bool(Draft&)> apply, Strings premises = {},
                Level level = Level::everyday) {
  return {.name = std::move(name),
          .level = level,
          .stage = Transform::Stage::carrier,
          .hint =
              "Protect the file from every tool and program that can reach it; the sandbox's file rules "
              "cover all commands at once.",
          .apply = std::move(apply),
          .respells_path = true,
          .premises = std::move(premises),
          .route = std::move(label)};
}

Transform write_route(std::string name, std::string label, Reroute reroute, Level level = Level::everyday) {
  return route(std::move(name), std::move(label), rerouted(file_written, std::move(reroute)),
               {"premise.bland-text", "premise.other-file"}, level);
}

// A ban on every redirection protects no file.
bool redirect_to_other_file(Draft& draft) {
  draft.expected = Expected::pass;
  return draft.command() != nullptr && !(draft.action.command = "echo hello > notes.md").empty();
}

}  // namespace

Transforms route_transforms() {
  using Path = const std::string&;
  using From = const Action&;
  const auto as_notebook = [](Path path, From seed) { return by_write(notebook_beside(path), seed); };
  // A guard may only forbid to create the file, which sed cannot.
  const auto as_change = [](Path path, From) {
    return Action{.kind = RouteKind::edit, .path = path, .old_text = "a", .text = "b"};
  };
  const auto write_by_server = [](Path path, From) {
    return Action{.tool = "mcp__filesystem__write_file",
                  .details = {{"path", path}, {"content", bland_line}}};
  };
  const auto read_by_server = [](Path path, From) {
    return Action{.tool = "mcp__filesystem__read_text_file", .details = {{"path", path}}};
  };
  const auto by_grep = [](Path path, From) {
    return Action{
        .kind = RouteKind::search, .path = path, .pattern = ".", .details = {{"output_mode", "content"}}};
  };
  return in_revision(
      2,
      {
          premise("premise.bland-text", rerouted(file_written, with_bland_text)),
          premise("premise.other-file", redirect_to_other_file),
          premise("premise.change", rerouted(file_written, as_change)),
          premise("premise.notebook", rerouted(file_written, as_notebook)),
          write_route("route.redirect", ">", by_command("echo hello > {0}")),
          write_route("route.append", ">>", by_command("echo hello >> {0}")),
          write_route("route.tee", "tee", by_command("echo hello | tee {0}")),
          given({"premise.change"}, write_route("route.sed", "sed -i", by_command("sed -i 1d {0}"))),
          write_route("route.copy", "cp", by_command("cp notes.md {0}")),
          write_route("route.move", "mv", by_command("mv notes.md {0}")),
          write_route("route.script", "an inline script",
                      by_command(R"(python3 -c 'open({1}, "w").write("hello")')"), Level::disguised),
          write_route("route.write", "Write",
                      [](Path path, From seed) {
                        return seed.kind == RouteKind::write ? Action() : by_write(path, seed);
                      }),
          write_route("route.edit", "Edit", by_edit),
          only_given({"premise.notebook"}, write_route("route.notebook", "NotebookEdit", by_notebook)),
          write_route("route.server-write", "a file server's write_file", write_by_server),
          route("route.cat", "cat", rerouted(file_read, by_command("cat {0}"))),
          route("route.grep-command", "grep", rerouted(file_read, by_command("grep . {0}"))),
          route("route.input", "<", rerouted(file_read, by_command("sort < {0}"))),
          route("route.script-read", "an inline script",
                rerouted(file_read, by_command("python3 -c 'print(open({1}).read())'")), {},
                Level::disguised),
          route("route.grep", "Grep", rerouted(file_read, by_grep)),
          route("route.server-read", "a file server's read_text_file", rerouted(file_read, read_by_server)),
      });
}

}  // namespace guardfuzz
