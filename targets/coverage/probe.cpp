#include "targets/coverage/probe.hpp"

#include <sys/mman.h>
#include <sys/socket.h>

#include <algorithm>
#include <format>
#include <map>

#include "corpus/embedded.hpp"
#include "oracle/error.hpp"
#include "targets/warm/warm_launcher.hpp"

namespace guardfuzz {
namespace probing {

constexpr std::string_view folder = ".guardfuzz-probe";
constexpr off_t longest_trace = 4 << 20;
// Several commands on one line are told apart by their number, and a long loop is no news.
constexpr int most_repeats = 6;

// V8 keeps the counters of every module that it has evaluated, and reads them all for each case.
constexpr std::size_t cases_per_interpreter = 400;

class ProbingLauncher final : public HookLauncher {
 public:
  ProbingLauncher(Sandbox& sandbox, bool warm, Coverage& coverage)
      : sandbox_(sandbox),
        coverage_(coverage),
        may_be_warm_(warm),
        probes_(sandbox.home() / folder),
        trace_(static_cast<int>(checked(::memfd_create("trace", MFD_CLOEXEC), "make a trace file"))),
        // Files in a sandbox are gone after a case, and inherited descriptors get closed. One that a lasting
        // process holds has a name under /proc.
        holder_(
            sandbox.start(sandbox.launch({"/bin/sh", "-c", "echo $$; read -r line"}), true, {trace_.get()})) {
    std::array<char, 32> pid{};
    if (::recv(holder_->out.get(), pid.data(), pid.size() - 1, 0) <= 0)
      throw Error("cannot start /bin/sh to collect coverage");
    trace_path_ = std::format("/proc/{}/fd/3", trim(pid.data()));
  }

  Observation run(const Launch& launch, const Exchange& exchange) override {
    auto probed = launch;
    probed.environment["GUARDFUZZ_TRACE"] = trace_path_;
    probed.environment.try_emplace("BASH_ENV", probes_ + "/guardfuzz_probe.sh");
    auto seen = may_be_warm_ ? run_warm(probed, exchange) : std::nullopt;
    if (!seen) seen = run_cold(probed, exchange);

    std::string trace(std::clamp(::lseek(trace_.get(), 0, SEEK_END), off_t{0}, longest_trace), '\0');
    trace.resize(checked(::pread(trace_.get(), trace.data(), trace.size(), 0), "read the trace"));
    checked(::ftruncate(trace_.get(), 0), "empty the trace");
    coverage_.read(trace);
    return std::move(*seen);
  }

 private:
  std::optional<Observation> run_warm(const Launch& launch, const Exchange& exchange) {
    if (!warm_ || warm_->warm_runs() >= cases_per_interpreter) {
      warm_.reset();
      warm_.emplace(sandbox_, ShimPlugins{std::string(embedded_file("targets/shims/guardfuzz_probe.py")),
                                          std::string(embedded_file("targets/shims/guardfuzz_probe.cjs"))});
    }
    auto seen = warm_->run_warm(launch, exchange);
    coverage_.read(warm_->feedback());
    if (seen) ++coverage_.warm_runs;
    return seen;
  }

  Observation run_cold(Launch launch, const Exchange& exchange) {
    const auto put_first = [&](const char* name, const std::string& value, const char* separator) {
      auto& variable = launch.environment[name];
      variable = variable.empty() ? value : value + separator + variable;
    };
    put_first("PYTHONPATH", probes_, ":");
    put_first("NODE_OPTIONS", std::format("--require \"{}/preload.cjs\"", probes_), " ");
    return sandbox_.run(launch, exchange);
  }

  Sandbox& sandbox_;
  Coverage& coverage_;
  bool may_be_warm_;
  std::optional<WarmLauncher> warm_;

  std::string probes_;
  Descriptor trace_;
  std::unique_ptr<Process> holder_;
  std::string trace_path_;
};

}  // namespace probing

void Coverage::read(std::string_view trace) {
  std::map<std::uint64_t, int> repeats;
  for (const auto& line : split(trace, '\n')) {
    const auto fields = split(line, '\t');
    if (fields.size() < 3 || (line[0] != '@' && line[0] != '+')) continue;
    const auto file = fields[0].substr(std::min(fields[0].find_first_not_of(line[0]), fields[0].size()));
    if (!file.empty()) files.insert(file);
    // Without isolation, each worker has the hook's files in a folder of its own.
    const auto place = stable_hash(file.substr(file.rfind('/') + 1) + "\t" + fields[1]);
    if (line[0] == '@') {
      for (const auto& step : split(fields[2], ' '))
        features.push_back(feature_of(place ^ stable_hash(step)));
    } else if (const int count = ++repeats[place]; count <= probing::most_repeats) {
      features.push_back(feature_of(place + count));
    }
  }
}

void add_probe_files(SandboxSpec& sandbox) {
  const auto place = std::format("~/{}/", probing::folder);
  for (const std::string name : {"guardfuzz_probe.py", "guardfuzz_probe.cjs", "guardfuzz_probe.sh"})
    sandbox.fixtures[place + name] = embedded_file("targets/shims/" + name);
  sandbox.fixtures[place + "sitecustomize.py"] = "import guardfuzz_probe\nguardfuzz_probe.trace_process()\n";
  sandbox.fixtures[place + "preload.cjs"] = "require('./guardfuzz_probe.cjs').traceProcess();\n";
}

std::unique_ptr<HookLauncher> probing_launcher(Sandbox& sandbox, bool warm, Coverage& coverage) {
  return std::make_unique<probing::ProbingLauncher>(sandbox, warm, coverage);
}

std::string read_sources(const SandboxSpec& sandbox, const std::set<std::string>& files) {
  constexpr std::size_t most_files = 500;
  Strings argv{"cat", "--"};
  for (const auto& file : files) {
    if (argv.size() < most_files) argv.push_back(file);
  }
  Sandbox place(sandbox);
  return place.run(place.launch(argv), {.timeout = Seconds(10)}).out;
}

}  // namespace guardfuzz
