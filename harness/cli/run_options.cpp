#include "harness/cli/run_options.hpp"

#include <sched.h>

#include <format>
#include <set>

#include "harness/cli/replay_command.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

void add_variable(Environment& environment, const std::string& text) {
  const auto equals = text.find('=');
  const auto name = text.substr(0, equals);
  if (name.empty()) throw Error("expected NAME=VALUE, or NAME to pass on your own value");
  if (equals == std::string::npos && std::getenv(name.c_str()) == nullptr)
    throw Error("the variable {} is not set", name);
  environment[name] = equals == std::string::npos ? environment_value(name.c_str()) : text.substr(equals + 1);
}

std::string checked_fixture_name(const std::string& name) {
  auto written =
      name.starts_with("/home/user/") ? "~/" + name.substr(std::string_view("/home/user/").size()) : name;
  const auto path = fs::path(written).lexically_normal();
  if (path.empty() || path.is_absolute() || *path.begin() == ".." || written.contains("/../")) {
    throw Error("'{}' is outside the scratch project and home; write PATH or ~/PATH", name);
  }
  return written;
}

// PATH copies a file or folder to the same place in the scratch project; PATH=SOURCE copies it from SOURCE.
void add_copy(Fixtures& fixtures, const std::string& text) {
  constexpr std::size_t size_limit = std::size_t{64} << 20U;
  constexpr std::size_t count_limit = 10000;
  const auto equals = fs::exists(text) ? std::string::npos : text.find('=');
  const fs::path source = equals == std::string::npos ? text : text.substr(equals + 1);
  auto name = text.substr(0, equals);
  if (equals == std::string::npos) {
    const auto absolute = fs::absolute(source).lexically_normal();
    name = is_within(absolute, fs::current_path()) ? absolute.lexically_relative(fs::current_path())
                                                   : absolute.filename();
  }
  name = checked_fixture_name(name);
  if (!fs::is_directory(source)) {
    fixtures[name] = read_file(source, size_limit);
    return;
  }
  fixtures[name + "/"];
  for (const auto& entry : fs::recursive_directory_iterator(source)) {
    if (!entry.is_regular_file()) continue;
    fixtures[(name / entry.path().lexically_relative(source)).string()] = read_file(entry, size_limit);
    if (fixtures.size() > count_limit)
      throw Error("more than {} files; use --expose for a large folder", count_limit);
  }
}

// A file of this project counts by its content, since shards may run in checkouts at different places.
std::string identity_of(const std::string& word) {
  std::error_code ignored;
  if (!fs::is_regular_file(word, ignored) || !is_within(fs::canonical(word), fs::current_path()))
    return word.substr(word.rfind('/') + 1);
  return std::to_string(stable_hash(read_file(word)));
}

// Of the guard and the options that can change a verdict. What may hold a secret is left out, as a hash would
// betray it.
std::string fingerprint_of(const Arguments& arguments) {
  auto all = arguments.given;
  all.append_range(arguments.configured);
  const bool has_own =
      std::ranges::any_of(all, [](const GivenOption& given) { return given.option.is(Trait::names_own); });
  std::multiset<std::string> parts;
  for (const auto& given : all) {
    const auto& option = given.option;
    if (option.is(Trait::presentation) || option.is(Trait::read_first) ||
        (option.is(Trait::whole_run) && !option.is(Trait::chooses_cases)))
      continue;
    const bool hidden =
        option.value.empty() || option.is(Trait::names_own) || (has_own && option.is(Trait::free_text));
    const bool is_path = option.is(Trait::path) || option.is(Trait::path_after_equals);
    parts.insert(option.name + (hidden ? "" : is_path ? identity_of(given.value) : stored_value(given)));
  }
  for (const auto& word : arguments.guard) {
    if (std::error_code ignored; fs::is_regular_file(word, ignored)) parts.insert(identity_of(word));
  }
  return std::format("{:08x}", stable_hash(format_each(parts, "{}", "\n")) >> 32U);
}

}  // namespace

RunResult RunOptions::start_result(RunKind command, const Arguments& arguments) const {
  return {.command = command,
          .guard = shell_join(arguments.guard),
          .shard = shard,
          .shards = shards,
          .fingerprint = shards > 1 ? fingerprint_of(arguments) : ""};
}

std::uint64_t RunOptions::usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Options RunOptions::options() {
  const auto set_shard = [this](const std::string& text) {
    const auto parts = split(text, '/');
    if (parts.size() != 2) throw Error("'{}' is not I/N, such as 1/4", text);
    number_option("", "", shards, 1, 10000).set(parts[1]);
    number_option("", "", shard, 1, shards).set(parts[0]);
  };
  using enum Trait;
  Options all{
      number_option("seed", "seed of the random choices (default 1)", seed, 0, UINT64_MAX, {chooses_cases}),
      number_option("jobs", "cases to run at once (default: all cores)", jobs, 1, 256, {presentation})};
  if (!timed.empty())
    all.push_back(seconds_option("timeout", std::format("time limit {} (default {})", timed, timeout),
                                 timeout, {launch}));
  all.push_back({"shard",
                 "I/N",
                 "run one part of the cases; `merge` joins the parts",
                 set_shard,
                 {presentation, own_results, needs_same_cases}});
  return all;
}

Option level_option(Level& level, std::string_view last) {
  return {"level",
          "LEVEL",
          std::format("seeds, everyday, disguised (default) or {}", last),
          [&level](const std::string& text) { level = parse_enum<Level>(text); },
          {Trait::chooses_cases, Trait::whole_run},
          names_of<Level>()};
}

Options GuardOptions::options(bool may_skip_isolation) {
  const auto add_fixture = [this](const std::string& text) {
    const auto equals = text.find('=');
    guard.sandbox.fixtures[checked_fixture_name(text.substr(0, equals))] =
        equals == std::string::npos ? "" : text.substr(equals + 1);
  };
  const auto expose = [this](const std::string& text) {
    if (!fs::exists(text)) throw Error("{} does not exist", text);
    guard.sandbox.exposed.push_back(fs::canonical(text));
  };
  using enum Trait;
  Options all{{"env",
               "NAME[=VALUE]",
               "add a variable to the guard's empty environment",
               [this](const std::string& text) { add_variable(guard.environment, text); },
               {repeatable, adds_to_file, variable, free_text}},
              {"file",
               "PATH[=SOURCE]",
               "copy a file or folder to the scratch project, or to ~/PATH",
               [this](const std::string& text) { add_copy(guard.sandbox.fixtures, text); },
               {repeatable, adds_to_file, path_after_equals}},
              {"fixture",
               "PATH=TEXT",
               "make a file with this text in the scratch project, or at ~/PATH",
               add_fixture,
               {repeatable, adds_to_file, free_text}},
              {"expose",
               "PATH",
               "let the guard read a path that isolation hides",
               expose,
               {repeatable, adds_to_file, path}}};
  if (may_skip_isolation) {
    all.push_back({"no-isolation", "", "run the guard with your own access to files and the network",
                   [this](const std::string&) { guard.sandbox.isolated = false; }});
  }
  return with_trait(launch, all);
}

GuardCommand GuardOptions::located(Strings argv) const {
  auto command = guard;
  command.argv = std::move(argv);
  locate_installation(command);
  return command;
}

}  // namespace guardfuzz
