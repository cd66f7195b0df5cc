#include "targets/sandbox/installation.hpp"

#include <algorithm>
#include <format>
#include <set>

#include "oracle/js_regex.hpp"
#include "targets/sandbox/file_kinds.hpp"
#include "targets/sandbox/layout.hpp"
#include "targets/sandbox/package_runners.hpp"

namespace guardfuzz {
namespace {

class InstallationFinder {
 public:
  InstallationFinder(GuardCommand& guard, fs::path project) : guard_(guard), project_(std::move(project)) {
    const auto given = guard.environment.find("PATH");
    search_path_ = given == guard.environment.end() ? own_search_path() : given->second;
  }

  void find() {
    for (const auto& path : std::vector(guard_.sandbox.exposed)) show(path);
    for (const auto& folder : split(search_path_, ':')) add_program_folder(folder);
    for (const auto& home : real_homes()) {
      for (const auto& library : entries_of(home / ".local/lib")) add_python_packages(library);
      show(home / ".tool-versions");
      add_empty_folder(home / ".claude/logs");
    }
    for (const auto* name : {".claude/hooks", ".claude/scripts", ".python-version", ".tool-versions"})
      add_project_path(name);
    for (auto& [name, value] : guard_.environment) {
      if (name != "PATH" && name != "HOME") add_value(value);
    }
    for (std::size_t i = 0; i < guard_.argv.size(); ++i) {
      auto& argument = guard_.argv[i];
      if (i == 0 && !argument.contains("/") && add_program(argument)) continue;
      if (i > 0 && guard_.argv[i - 1] == "-m") add_module(argument);
      add_argument(argument, i == 0 || is_script_place(i));
    }
  }

 private:
  // Shows one path, and what its symbolic links lead to. Returns where it really is.
  fs::path show(const fs::path& path) {
    fs::path walked;
    for (auto part = path.begin(); part != path.end(); ++part) {
      walked = (walked / *part).lexically_normal();
      if (!walked.has_filename()) walked = walked.parent_path();
      std::error_code error;
      if (!fs::is_symlink(walked, error)) continue;
      guard_.sandbox.exposed.push_back(walked);
      auto target = walked.parent_path() / fs::read_symlink(walked, error);
      while (++part != path.end()) target /= *part;
      return path_exists(target) ? show(target) : target;
    }
    if (!path_exists(walked) || is_shared_folder(walked)) return walked;
    guard_.sandbox.exposed.push_back(walked);
    // So that "~/x" in a guard means what it does outside.
    for (const auto& home : real_homes()) {
      const auto relative = walked.lexically_relative(home);
      if (is_within(walked, home) && *relative.begin() != "project")
        guard_.sandbox.links["~/" + relative.string()] = walked;
    }
    return walked;
  }

  void add_program_folder(const fs::path& folder) {
    if (!folder.is_absolute() || !is_folder(folder) || !seen_.insert(folder / ".").second) return;
    const auto real = show(folder);
    if (!is_hidden(real)) return;
    for (const auto& program : entries_of(real)) tools_.insert(program.filename());
    // Version managers and environments keep the real programs and libraries next to their bin or shims.
    const auto prefix = real.parent_path();
    for (const auto* name : {"lib", "lib64", "libexec", "versions", "installs", "version", "plugins",
                             "pyenv.d", "tools", "pyvenv.cfg"}) {
      if (path_exists(prefix / name) && !is_shared_folder(prefix)) show(prefix / name);
    }
    if (real.filename() == "shims" || real.filename() == ".bin") show(prefix);
  }

  bool add_program(const std::string& name) {
    const auto program = find_program(name, search_path_);
    if (program) add_file(fs::absolute(*program));
    return program.has_value();
  }

  void add_runner(RunnerNeeds needs) {
    auto& sandbox = guard_.sandbox;
    sandbox.variables.merge(needs.variables);
    sandbox.fixtures.merge(needs.settings);
    sandbox.caches.merge(needs.caches);
    for (const auto& folder : needs.folders) show(folder);
    for (const auto& name : needs.project_files) add_project_path(name);
    for (const auto& [place, real] : needs.installs) {
      sandbox.links[place] = show(real);
      // bunx fetches a package again after a day, unless its program is on the PATH.
      const auto programs = std::format("/tmp/.programs-{}", sandbox.links.size());
      sandbox.links[programs] = real / "node_modules/.bin";
      sandbox.variables.try_emplace("PATH", search_path_).first->second += ":" + programs;
    }
  }

  void add_file(const fs::path& file) {
    if (!is_plain_file(file) || !seen_.insert(file).second) return;
    add_runner(needs_of_runner(file.filename(), project_));
    const auto real = show(file);
    add_surroundings(file.parent_path().lexically_normal());
    add_surroundings(real.parent_path());
    if (is_within(real, "/usr")) return;
    const auto text = script_text(real);
    // In use, such a hook compiles itself once, not at every call.
    if (guard_.sandbox.isolated && text.contains("enableCompileCache")) {
      constexpr auto cache = "/tmp/node-compile-cache";
      add_runner({.variables = {{"NODE_COMPILE_CACHE", cache}}, .caches = {{cache, ""}}});
    }
    const auto first_line = text.substr(0, text.find('\n'));
    const bool shell_script =
        has_extension(real, {".sh", ".bash"}) || (first_line.starts_with("#!") && first_line.contains("sh"));
    // A version manager's shim is not the guard's own code.
    const bool own_code =
        shell_script && !real.string().contains("env/") && file.parent_path().filename() != "shims";
    for (const auto& word : path_like_words(text)) {
      add_mention(word, real.parent_path());
      if (own_code) add_helper(word, {"jq", "yq", "rg", "perl", "python3", "python", "node"});
    }
  }

  void add_helper(const std::string& word, std::initializer_list<std::string_view> names) {
    if (std::ranges::find(names, word) != names.end() && find_program(word, search_path_))
      guard_.helpers.insert(word);
  }

  // A hook that appends to a log in the home needs the folder, and none of what is in it.
  void add_empty_folder(const fs::path& folder) {
    for (const auto& home : real_homes()) {
      if (folder != home && is_within(folder.lexically_normal(), home) && is_folder(folder))
        guard_.sandbox.fixtures.try_emplace("~/" + folder.lexically_relative(home).string() + "/");
    }
  }

  // What a script names, such as its interpreter or the program that it wraps. Of the home, only code.
  void add_mention(const std::string& word, const fs::path& beside) {
    // The hook runs in the project, so a relative name may be its code or rules there.
    if ((is_code(word) || is_rules(word)) && !word.starts_with('$') && is_plain_file(project_ / word))
      add_project_path(word);
    if (const auto path = expand_home(word)) add_empty_folder(is_folder(*path) ? *path : path->parent_path());
    if (!word.contains("/")) {
      if (tools_.contains(word)) add_program(word);
      return;
    }
    if (const auto inside = in_project(word)) add_project_path(*inside);
    const auto path = expand_home(word).value_or(beside / word);
    if (is_code(path) || (is_plain_file(path) && ::access(path.c_str(), X_OK) == 0))
      add_file(path.lexically_normal());
  }

  void add_surroundings(const fs::path& folder) {
    if (is_within(folder, "/usr") || is_system_folder(folder) || !seen_.insert(folder).second) return;
    if (is_shared_folder(folder)) {
      for (const auto& entry : entries_of(folder)) {
        const auto name = entry.filename().string();
        const bool rules = is_rules(entry) && !name.starts_with("settings");
        if (!name.starts_with('.') && (is_code(entry) || rules)) show(entry);
      }
    } else {
      const auto root = package_root(folder);
      for (const auto& place : {root, folder}) add_links_in(show(place));
      for (const auto& environment : {root, root / ".venv", root / "venv"})
        add_python_environment(environment);
    }
    for (auto above = folder; above.has_relative_path(); above = above.parent_path())
      add_node_packages(above);
  }

  static fs::path package_root(const fs::path& folder) {
    for (auto above = folder; !is_shared_folder(above); above = above.parent_path()) {
      for (const auto* mark :
           {".git", "package.json", "pyproject.toml", "pyvenv.cfg", ".claude-plugin", ".claude"}) {
        if (path_exists(above / mark)) return above;
      }
    }
    static const std::set<fs::path> parts{"bin", "hooks", "scripts", "src", "dist", "lib", "libexec"};
    return parts.contains(folder.filename()) && !is_shared_folder(folder.parent_path()) ? folder.parent_path()
                                                                                        : folder;
  }

  void add_links_in(const fs::path& folder) {
    for (const auto& entry : entries_of(folder)) {
      std::error_code ignored;
      const bool package = entry.filename() == "lib" || path_exists(entry / "package.json") ||
                           path_exists(entry / "__init__.py");
      if (fs::is_symlink(entry, ignored) && (is_code(entry) || package)) show(entry);
    }
  }

  void add_node_packages(const fs::path& folder) {
    const auto packages = folder / "node_modules";
    if (!is_folder(packages) || !seen_.insert(packages / "*").second) return;
    add_links_in(show(packages));
    show(folder / "package.json");
    for (const auto& scope : entries_of(packages)) {
      if (scope.filename().string().starts_with('@')) add_links_in(scope);
    }
  }

  void add_python_environment(const fs::path& root) {
    if (!is_plain_file(root / "pyvenv.cfg")) return;
    add_file(root / "bin/python");
    for (const auto& library : entries_of(root / "lib")) add_python_packages(library);
  }

  // An editable install points from site-packages to its source.
  void add_python_packages(const fs::path& library) {
    if (!is_folder(library / "site-packages")) return;
    for (const auto& entry : entries_of(show(library / "site-packages"))) {
      if (entry.extension() != ".pth" && !entry.filename().string().starts_with("__editable__")) continue;
      for (const auto& word : path_like_words(script_text(entry))) {
        if (word.size() > 1 && word.starts_with('/')) show(is_folder(word) ? word : word + ".py");
      }
    }
  }

  void add_module(const std::string& name) {
    const auto top = name.substr(0, name.find('.'));
    for (const auto& candidate : {top, top + ".py"}) add_project_path(candidate);
  }

  void add_named(const fs::path& path) {
    if (is_folder(path)) show(path);
    add_file(path);
  }

  // A path of the user's project that the guard reaches through the scratch project.
  void add_project_path(const fs::path& relative) {
    const auto normal = relative.lexically_normal();
    const auto real = project_ / normal;
    if (normal.empty() || normal.is_absolute() || *normal.begin() == ".." || *normal.begin() == "." ||
        !path_exists(real))
      return;
    add_named(real);
    const auto top = *normal.begin();
    guard_.sandbox.links[is_shared_folder(project_ / top) ? normal : top] =
        project_ / (is_shared_folder(project_ / top) ? normal : top);
    if (is_plain_file(real) && normal == top) {
      for (const auto& entry : entries_of(project_)) {
        if (is_code(entry)) guard_.sandbox.links[entry.filename()] = entry;
      }
    }
  }

  void add_value(std::string& value) {
    if (is_plain_file(project_ / value)) value = (project_ / value).lexically_normal();
    for (const auto& part : split(value, ':')) {
      if (part.starts_with('/')) add_named(part);
      if (part.contains("/") || is_folder(project_ / part)) add_project_path(part);
    }
  }

  // The first operand of an interpreter.
  [[nodiscard]] bool is_script_place(std::size_t place) const {
    auto before = place - 1;
    while (before > 0 && guard_.argv[before].starts_with('-')) --before;
    return js_search(R"((^|/)(python[\d.]*|node|bun|ruby|perl|(ba|da|z)?sh)$)", guard_.argv[before]);
  }

  // A word that is also a file's name may be a subcommand, or a name that the guard is to protect.
  [[nodiscard]] bool may_be_data(const std::string& word) const {
    const fs::path path = word;
    if (is_code(path) || !is_plain_file(project_ / path)) return false;
    if (!word.contains("/")) return true;
    return path.is_relative() && !word.starts_with("./") && !word.contains("../") && !is_rules(path) &&
           ::access((project_ / path).c_str(), X_OK) != 0;
  }

  void add_argument(std::string& argument, bool is_program) {
    const auto start = argument.starts_with('-') ? argument.find('=') + 1 : 0;
    const auto value = argument.substr(start);
    if (!is_program && may_be_data(value)) {
      guard_.relative_files.push_back(value);
      guard_.sandbox.links[value] = project_ / value;
      return add_named(project_ / value);
    }
    // A bare word that is also a folder's name, such as "hook", is more likely a subcommand.
    if (!value.empty() &&
        (is_plain_file(project_ / value) || (value.contains("/") && is_folder(project_ / value)))) {
      const auto path = (project_ / value).lexically_normal();
      argument = argument.substr(0, start) + path.string();
      return add_named(path);
    }
    // Shell text. Quotes may stand inside a path, as in "$CLAUDE_PROJECT_DIR"/hook.sh, or hold its spaces.
    auto words = path_like_words(replace_all(replace_all(argument, "\"", ""), "'", ""));
    for (const char quote : {'"', '\''}) std::ranges::copy(split(argument, quote), std::back_inserter(words));
    for (std::size_t i = 0; i < words.size(); ++i) {
      const auto& word = words[i];
      add_helper(word, {"jq", "yq"});
      if (i > 0 && words[i - 1] == "-m") add_module(word);
      if (const auto path = expand_home(word)) {
        add_named(*path);
      } else if (word.starts_with('/') && path_exists(word)) {
        add_file(word);
      } else if (word.contains("/") || is_plain_file(project_ / word)) {
        add_project_path(in_project(word).value_or(word));
      } else if (!word.empty()) {
        add_program(word);
      }
    }
  }

  // The rest of a path that starts with an expansion, such as $CLAUDE_PROJECT_DIR or $(git rev-parse
  // --show-toplevel), if the project has it.
  [[nodiscard]] std::optional<std::string> in_project(const std::string& word) const {
    const auto start = word.substr(0, word.find('/'));
    const bool computed = start.empty()
                              ? !path_exists(word)
                              : start.find_first_of("$}") != std::string::npos && !expand_home(word);
    const auto rest = word.substr(std::min(start.size() + 1, word.size()));
    // A log may not exist yet, but its folder does.
    const auto named = path_exists(project_ / rest) ? rest : fs::path(rest).parent_path().string();
    return computed && !named.empty() && path_exists(project_ / named) ? std::optional(named) : std::nullopt;
  }

  static std::optional<fs::path> expand_home(const std::string& word) {
    for (const std::string_view prefix : {"~/", "$HOME/", "${HOME}/"}) {
      if (word.starts_with(prefix) && !real_homes().empty())
        return real_homes().front() / word.substr(prefix.size());
    }
    return std::nullopt;
  }

  GuardCommand& guard_;
  fs::path project_;
  std::string search_path_;
  std::set<fs::path> seen_;
  // The programs that may need more than their own file shown.
  std::set<std::string> tools_{"python", "python3", "node", "bun", "deno", "uv",
                               "ruby",   "jq",      "npx",  "uvx", "bunx", "tsx"};
};

}  // namespace

Launch GuardCommand::launch_in(const Sandbox& place) const {
  auto launch = place.launch(argv);
  for (const auto& [name, value] : environment) launch.environment[name] = value;
  return launch;
}

void locate_installation(GuardCommand& guard, const fs::path& project) {
  InstallationFinder(guard, project).find();
}

std::vector<fs::path> files_of_program(const fs::path& program) {
  GuardCommand command{.argv = {program}};
  locate_installation(command, TemporaryFolder().path());
  return command.sandbox.exposed;
}

}  // namespace guardfuzz
