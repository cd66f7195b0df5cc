#include "harness/discovery/watch.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>

#include "corpus/embedded.hpp"
#include "generators/discovery/catalogue.hpp"
#include "harness/discovery/prober.hpp"

namespace guardfuzz::discovery {
namespace {

constexpr std::string_view watch_folder = ".guardfuzz-watch";

const std::map<Field, std::string> field_marks{{Field::command, "marked_command"},
                                               {Field::path, "marked_path"},
                                               {Field::content, "marked_content"},
                                               {Field::url, "marked-url"},
                                               {Field::argument, "marked_argument"}};

class WatchingLauncher final : public HookLauncher {
 public:
  WatchingLauncher(Sandbox& sandbox, std::function<void(const std::string&)> keep)
      : sandbox_(sandbox), keep_(std::move(keep)) {}

  Observation run(const Launch& launch, const Exchange& exchange) override {
    const std::string folder = sandbox_.home() / watch_folder;
    auto watched = launch;
    auto& search_path = watched.environment["PYTHONPATH"];
    search_path = search_path.empty() ? folder : folder + ":" + search_path;
    watched.environment["NODE_OPTIONS"] += std::format(" --require \"{}/preload.cjs\"", folder);
    watched.environment.try_emplace("BASH_ENV", folder + "/watch.sh");
    auto seen = sandbox_.run(watched, exchange);
    keep_(seen.err);
    return seen;
  }

 private:
  Sandbox& sandbox_;
  std::function<void(const std::string&)> keep_;
};

// The sandbox may show a file under another path, but under its own name. Code in the hook's command line
// has no file.
const SourceFile* file_named(const std::vector<SourceFile>& files, const fs::path& seen) {
  const bool inline_code =
      seen.empty() || seen == "<string>" || seen == "<stdin>" || seen == "[eval]" || seen == "environment";
  const auto shared_steps = [&](const SourceFile& file) {
    const fs::path path(file.path);
    if (inline_code) return static_cast<int>(file.language == Language::shell);
    if (path.filename() != seen.filename()) return 0;
    return path.parent_path().filename() == seen.parent_path().filename()
               ? 2
               : static_cast<int>(!contains_any(seen.native(), {"/lib/python", "/node_modules/"}));
  };
  const auto best = std::ranges::max_element(files, {}, shared_steps);
  return best == files.end() || shared_steps(*best) == 0 ? nullptr : &*best;
}

void read_record(const std::string& record, const std::vector<SourceFile>& files,
                 std::vector<AppliedPattern>& found) {
  auto fields = split(record, '\x1F');
  fields.pop_back();  // whatever the hook itself wrote next
  const auto* file = fields.size() < 4 ? nullptr : file_named(files, fields[1]);
  if (file == nullptr) return;
  const SourcePlace place{file->path, parse_number<std::size_t>(fields[2]).value_or(1)};
  if (fields[0].starts_with("grep ")) {
    const Strings arguments(fields.begin() + 3, fields.end());
    const auto use = read_grep(arguments);
    for (const auto position : use.names_files ? std::vector<std::size_t>() : use.patterns)
      found.push_back({arguments[position], place, use.syntax, use.engine, {}, fields[0] == "grep 2"});
    return;
  }
  auto& pattern = found.emplace_back(
      AppliedPattern{.text = fields[3], .place = place, .rejected = fields[0] == "rejected"});
  const auto subject = to_lower(fields.back());
  for (const auto& [field, mark] : field_marks) {
    if (subject.contains(mark)) pattern.fields.insert(field);
  }
  if (subject.starts_with("mcp__")) pattern.fields.insert(Field::tool_name);
}

}  // namespace

std::vector<Action> marked_calls(const Reading& reading) {
  const auto wanted = [&](Field field) { return reading.fields.contains(field); };
  const auto path = std::format("src/{}.js", field_marks.at(Field::path));
  const auto& content = field_marks.at(Field::content);
  std::vector<Action> calls{command_action(std::format("{0} {0}", field_marks.at(Field::command)))};
  if (wanted(Field::path)) calls.push_back({.kind = Action::Kind::read, .path = path});
  if (wanted(Field::path) || wanted(Field::content)) {
    calls.push_back({.kind = Action::Kind::write, .path = path, .text = content});
    calls.push_back({.kind = Action::Kind::edit, .path = path, .old_text = "Nothing", .text = content});
  }
  if (wanted(Field::url))
    calls.push_back({.kind = Action::Kind::fetch,
                     .text = "Summarise the page",
                     .url = std::format("https://{}.example/", field_marks.at(Field::url))});
  for (const auto& tool : reading.mcp_tools) {
    calls.push_back({.tool = tool});
    for (const auto& key : reading.keys) calls.back().details[key] = field_marks.at(Field::argument);
  }
  return calls;
}

std::vector<AppliedPattern> watch_patterns(const HookSetup& setup, std::size_t jobs,
                                           const std::vector<SourceFile>& files,
                                           const std::vector<Action>& calls) {
  auto watched = setup;
  for (const std::string name : {"sitecustomize.py", "preload.cjs", "watch.sh"})
    watched.guard.sandbox.fixtures[std::format("~/{}/{}", watch_folder, name)] =
        embedded_file("targets/shims/watch/" + name);
  std::erase_if(watched.handlers, [](const Handler& handler) { return !handler.url.empty(); });

  std::mutex mutex;
  std::set<std::string> records;  // sorted, so that the order of the workers does not show
  Prober(watched, jobs, [&](Sandbox& sandbox) {
    return std::make_unique<WatchingLauncher>(sandbox, [&](const std::string& errors) {
      const std::scoped_lock lock(mutex);
      records.insert_range(split(errors, '\x1E') | std::views::drop(1));
    });
  }).ask(calls);
  std::vector<AppliedPattern> found;
  for (const auto& record : records) read_record(record, files, found);
  return found;
}

}  // namespace guardfuzz::discovery
