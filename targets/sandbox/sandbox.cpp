#include "targets/sandbox/sandbox.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <format>

#include "oracle/error.hpp"
#include "targets/process/interrupt.hpp"
#include "targets/process/spawn.hpp"
#include "targets/sandbox/channel.hpp"
#include "targets/sandbox/layout.hpp"
#include "targets/sandbox/path_log.hpp"

namespace guardfuzz {
namespace {

Strings bubblewrap_command() {
  Strings argv{bubblewrap_program()};
  const auto add = [&](std::initializer_list<std::string> words) { argv.insert(argv.end(), words); };
  add({"--unshare-user", "--unshare-pid", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try"});
  add({"--unshare-net", "--as-pid-1", "--new-session", "--uid", "1000", "--gid", "1000", "--hostname",
       "sandbox"});
  add({"--cap-drop", "ALL", "--cap-add", "CAP_SYS_ADMIN", "--cap-add", "CAP_DAC_OVERRIDE", "--cap-add",
       "CAP_NET_ADMIN"});
  const auto staging = fs::path(agent_host_root).parent_path();
  add({"--tmpfs", staging, "--ro-bind", "/", std::string(agent_host_root), "--proc", "/proc"});
  for (const auto& entry : entries_of("/")) {
    if (!is_system_folder(entry)) continue;
    add({fs::is_symlink(entry) ? "--symlink" : "--ro-bind",
         fs::is_symlink(entry) ? fs::read_symlink(entry) : entry, entry});
  }
  // --dev would nest a second user namespace, in which the agent could not mount.
  for (const std::string name : {"null", "zero", "full", "random", "urandom", "tty"})
    add({"--dev-bind-try", "/dev/" + name, "/dev/" + name});
  add({"--symlink", "/proc/self/fd", "/dev/fd", "--symlink", "fd/0", "/dev/stdin"});
  add({"--symlink", "fd/1", "/dev/stdout", "--symlink", "fd/2", "/dev/stderr", "--chdir", "/", "--"});
  return argv;
}

struct AgentLink {
  Descriptor channel;
  std::unique_ptr<Process> process;

  AgentMessage ask(const Json& request,
                   const std::vector<int>& descriptors = {}) const {  // NOLINT(modernize-use-nodiscard)
    auto answer = send_agent_message(channel.get(), request, descriptors)
                      ? receive_agent_message(channel.get())
                      : std::nullopt;
    if (!answer) {
      throw_if_interrupted();
      const auto ending = observe(*process, {.timeout = Seconds(5)});
      throw Error("{}", ending.err.empty() ? "the sandbox ended unexpectedly" : printable(trim(ending.err)));
    }
    if (answer->body.contains("error")) throw Error("{}", answer->body["error"].get<std::string>());
    return std::move(*answer);
  }
};

class SandboxedProcess final : public Process {
 public:
  SandboxedProcess(const AgentLink& agent, AgentMessage started)
      : agent_(agent), child_(started.body.at("child")), ended_(std::move(started.descriptors.at(0))) {}

  ~SandboxedProcess() override {
    if (!exit_ && send_agent_message(agent_.channel.get(), finish_request(false)))
      receive_agent_message(agent_.channel.get());
  }

  [[nodiscard]] int exit_descriptor() const override { return ended_.get(); }

  Exit wait() override {
    while (!exit_) {
      std::array<pollfd, 2> watched{{{ended_.get(), POLLIN, 0}, {interrupt_descriptor(), POLLIN, 0}}};
      ::poll(watched.data(), watched.size(), -1);
      throw_if_interrupted();
      if (watched[0].revents == 0) continue;
      const auto answer = agent_.ask(finish_request(true)).body;
      exit_ = Exit{answer.at("ending"), answer.at("code")};
    }
    return *exit_;
  }

 private:
  [[nodiscard]] Json finish_request(bool ended) const {
    return {{"do", "finish"}, {"child", child_}, {"ended", ended}};
  }

  const AgentLink& agent_;
  std::size_t child_;
  Descriptor ended_;
  std::optional<Exit> exit_;
};

}  // namespace

std::string bubblewrap_program() {
  const auto program = find_program("bwrap", own_search_path());
  if (!program)
    throw IsolationError("bwrap is not on the PATH.", "Install bubblewrap: sudo apt-get install bubblewrap");
  return *program;
}

struct Sandbox::State {
  std::optional<TemporaryFolder> temporary;
  fs::path home{isolated_home};
  Environment environment;
  AgentLink agent;
  std::shared_ptr<PathLog> path_log;
  Json replaced = Json::array();
};

Sandbox::Sandbox(const SandboxSpec& spec) : state_(std::make_unique<State>()) {
  auto& [temporary, home, environment, agent, path_log, replaced] = *state_;
  environment = spec.variables;
  path_log = spec.path_log;
  for (const auto& [path, content] : spec.replaced) {
    if (spec.isolated) replaced.push_back(Json::array({path.string(), content ? Json(*content) : Json()}));
  }
  if (!spec.isolated) {
    home = temporary.emplace().path() / "home";
    environment["TMPDIR"] = temporary->path() / "tmp";
  }
  environment.insert({{"HOME", home},
                      {"PATH", own_search_path()},
                      {"SHELL", "/bin/bash"},
                      {"LANG", "C.UTF-8"},
                      {"USER", "user"}});

  Launch launch{.argv = spec.isolated ? bubblewrap_command() : Strings{}, .directory = "/"};
  launch.argv.insert(launch.argv.end(),
                     {std::format("/proc/self/fd/{}", agent_program), std::string(agent_flag)});
  {
    auto [ours, theirs] = socket_pair(SOCK_STREAM);
    const Descriptor self(
        static_cast<int>(checked(::open("/proc/self/exe", O_RDONLY | O_CLOEXEC), "open this program")));
    agent = {std::move(ours), start_process(launch, {theirs.get(), self.get()})};
  }

  Json rows = Json::array();
  for (const auto& [path, place] : plan_layout(spec, home))
    rows.push_back({path.string(), place.kind, place.text});
  try {
    agent.ask({{"do", "prepare"},
               {"layout", rows},
               {"addresses", spec.addresses},
               {"temporary", temporary ? temporary->path().string() : ""}});
  } catch (const Error& error) {
    if (!spec.isolated) throw;
    throw IsolationError(
        error.what(),
        "Allow user namespaces. On Ubuntu, this AppArmor profile does, in place of bwrap-userns-restrict:\n"
        "  echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo "
        "apparmor_parser -r\n"
        "In a container, run it with --privileged.");
  }
}

Sandbox::~Sandbox() {
  // The agent cleans up when its channel closes.
  state_->agent.channel = {};
  pollfd ended{state_->agent.process->exit_descriptor(), POLLIN, 0};
  while (::poll(&ended, 1, 10000) < 0 && errno == EINTR) {
  }
}

const fs::path& Sandbox::home() const { return state_->home; }

Launch Sandbox::launch(Strings argv) const { return {std::move(argv), state_->environment, project()}; }

std::unique_ptr<Process> Sandbox::start(const Launch& launch, bool lasting, const std::vector<int>& extra) {
  return start_with(Streams(launch.streams), launch, lasting, extra);
}

std::unique_ptr<Process> Sandbox::start_with(Streams streams, const Launch& launch, bool lasting,
                                             const std::vector<int>& extra) {
  auto descriptors = streams.for_child(extra);
  const auto argv = state_->path_log ? PathLog::watched(launch.argv, descriptors.size()) : launch.argv;
  if (state_->path_log) descriptors.push_back(state_->path_log->descriptor());
  if (!state_->replaced.empty())
    state_->agent.ask({{"do", "put"}, {"files", state_->replaced}, {"home", home().string()}});
  const Json request{{"do", "start"},
                     {"argv", argv},
                     {"environment", launch.environment},
                     {"directory", launch.directory.string()},
                     {"lasting", lasting}};
  auto process = std::make_unique<SandboxedProcess>(state_->agent, state_->agent.ask(request, descriptors));
  streams.hand_to(*process);
  return process;
}

void Sandbox::put(const Fixtures& files) {
  Json rows = Json::array();
  for (const auto& [written, content] : files) {
    rows.push_back(
        Json::array({fixture_path(written, home()).string() + (written.ends_with('/') ? "/" : ""), content}));
  }
  state_->agent.ask({{"do", "put"}, {"files", rows}, {"home", home().string()}});
}

void Sandbox::reset() { state_->agent.ask({{"do", "reset"}}); }

void Sandbox::finish_case() {
  if (!keeps_state_) reset();
}

Observation Sandbox::run(const Launch& launch, const Exchange& exchange) {
  // Whether a quick guard finds its input there must not depend on how busy the machine is.
  Streams streams(launch.streams);
  auto rest = exchange;
  if (exchange.input_delay == Seconds(0)) rest.input = streams.send_ahead(exchange.input);
  const auto before = std::chrono::steady_clock::now();
  auto process = start_with(std::move(streams), launch, false, {});
  const Seconds starting = std::chrono::steady_clock::now() - before;
  auto seen = observe(*process, rest);
  seen.seconds += starting.count();
  process.reset();
  finish_case();
  return seen;
}

Descriptor Sandbox::open_socket(int family, int type) {
  return std::move(
      state_->agent.ask({{"do", "socket"}, {"family", family}, {"type", type}}).descriptors.at(0));
}

}  // namespace guardfuzz
