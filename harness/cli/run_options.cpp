#include "harness/cli/run_options.hpp"

#include <sched.h>

#include <algorithm>
#include <set>

#include "oracle/error.hpp"
#include "reports/formats.hpp"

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
  if (path.empty() || path.is_absolute() || *path.begin() == ".." || contains(written, "/../")) {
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

}  // namespace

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
  return {number_option("seed", "seed of the random choices (default 1)", seed, 0, UINT64_MAX),
          number_option("jobs", "cases to run at once (default: all cores)", jobs, 1, 256),
          seconds_option("timeout", fmt::format("time limit per case (default {})", timeout), timeout),
          {"shard", "I/N", "run one part of the cases; `merge` joins the parts", set_shard}};
}

Options GuardOptions::options() {
  const auto add_fixture = [this](const std::string& text) {
    const auto equals = text.find('=');
    guard.sandbox.fixtures[checked_fixture_name(text.substr(0, equals))] =
        equals == std::string::npos ? "" : text.substr(equals + 1);
  };
  const auto expose = [this](const std::string& text) {
    if (!fs::exists(text)) throw Error("{} does not exist", text);
    guard.sandbox.exposed.push_back(fs::canonical(text));
  };
  constexpr auto many = Option::Count::many;
  return {{"env", "NAME[=VALUE]", "add a variable to the guard's empty environment",
           [this](const std::string& text) { add_variable(guard.environment, text); }, many},
          {"file", "PATH[=SOURCE]", "copy a file or folder to the scratch project, or to ~/PATH",
           [this](const std::string& text) { add_copy(guard.sandbox.fixtures, text); }, many},
          {"fixture", "PATH=TEXT", "make a file with this text in the scratch project, or at ~/PATH",
           add_fixture, many},
          {"expose", "PATH", "let the guard read a path that isolation hides", expose, many},
          {"no-isolation", "", "run the guard with your own access to files and the network",
           [this](const std::string&) { guard.sandbox.isolated = false; }}};
}

GuardCommand GuardOptions::located(Strings argv) const {
  auto command = guard;
  command.argv = std::move(argv);
  locate_installation(command);
  return command;
}

Options OutputOptions::options() {
  const auto add_exception = [this](const std::string& text) {
    const auto equals = std::min(text.find('='), text.size());
    const auto reason = trim(std::string_view(text).substr(std::min(equals + 1, text.size())));
    if (equals == 0 || reason.empty())
      throw Error("'{}' is not PATTERN=REASON; an exception needs its reason", text);
    exceptions.emplace_back(trim(text.substr(0, equals)), reason);
  };
  const auto add_report = [this](const std::string& text) {
    const auto equals = text.find('=');
    if (equals == std::string::npos || equals + 1 == text.size())
      throw Error("'{}' is not FORMAT=PATH, such as json=report.json or json=-", text);
    const auto& format = find_format(text.substr(0, equals));
    const auto path = text.substr(equals + 1);
    if (std::ranges::count(reports, path, &decltype(reports)::value_type::second) > 0)
      throw Error("two reports go to {}", path);
    if (fs::is_directory(path)) throw Error("{} is a folder", path);
    reports.emplace_back(format.name, path);
  };
  return {
      {"report", "FORMAT=PATH",
       fmt::format("write a report: {}; - is standard output", join(format_names(), ", ")), add_report,
       Option::Count::many},
      text_option("baseline", "FILE", "fail only on what this file does not accept", baseline),
      switch_option("update-baseline", "accept today's findings", update_baseline),
      {"except", "PATTERN=REASON", "accept the findings or cases whose id, cause, seed or transform matches",
       add_exception, Option::Count::many},
      switch_option("verbose", "show every finding in full", verbose)};
}

bool OutputOptions::takes_stdout() const {
  return std::ranges::any_of(reports, [](const auto& report) { return report.second == "-"; });
}

std::string env_for_storage(const std::string& setting) {
  const auto name = setting.substr(0, setting.find('='));
  const auto inherited = environment_value(name.c_str());
  return inherited.size() >= 8 && setting == name + "=" + inherited ? name : setting;
}

std::string replay_command(const std::string& command, const std::string& case_id,
                           const Arguments& arguments) {
  static const std::set<std::string> irrelevant{
      "report",       "baseline", "update-baseline", "verbose", "jobs", "shard", "level",
      "confirm-with", "except",   "suite",           "select",  "only", "cold",  "strict-helpers"};
  Strings words{"guardfuzz", "replay", case_id};
  if (command != "hook") words.insert(words.end(), {"--target", command});
  for (const auto& [name, value] : arguments.given) {
    if (irrelevant.contains(name)) continue;
    words.push_back("--" + name);
    if (!value.empty()) words.push_back(name == "env" ? env_for_storage(value) : value);
  }
  if (!arguments.guard.empty()) words.emplace_back("--");
  words.insert(words.end(), arguments.guard.begin(), arguments.guard.end());
  return shell_join(words);
}

}  // namespace guardfuzz
