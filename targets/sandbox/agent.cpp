// The supervisor inside a sandbox. It answers one request at a time until its channel closes.

#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>
#include <format>
#include <set>
#include <sstream>

#include "oracle/error.hpp"
#include "targets/process/spawn.hpp"
#include "targets/sandbox/channel.hpp"
#include "targets/sandbox/path_log.hpp"
#include "targets/sandbox/scratch_tree.hpp"

namespace guardfuzz {
namespace {

void add_loopback_address(const std::string& address, std::size_t number) {
  const auto action = "assign the address " + address;
  if (address.contains(":")) {
    struct {
      in6_addr address;
      std::uint32_t prefix;
      unsigned interface;
    } request{{}, 128, ::if_nametoindex("lo")};
    if (::inet_pton(AF_INET6, address.c_str(), &request.address) != 1) throw Error("cannot {}", action);
    checked(::ioctl(Descriptor(::socket(AF_INET6, SOCK_DGRAM, 0)).get(), SIOCSIFADDR, &request), action);
    return;
  }
  const Descriptor control(::socket(AF_INET, SOCK_DGRAM, 0));
  for (const auto& [setting, value] :
       {std::pair{SIOCSIFADDR, address.c_str()}, {SIOCSIFNETMASK, "255.255.255.255"}}) {
    ifreq request{};
    std::format_to_n(request.ifr_name, IFNAMSIZ - 1, "lo:{}", number);
    sockaddr_in parsed{.sin_family = AF_INET};
    if (::inet_pton(AF_INET, value, &parsed.sin_addr) != 1) throw Error("cannot {}", action);
    std::memcpy(&request.ifr_addr, &parsed, sizeof parsed);
    checked(::ioctl(control.get(), setting, &request), action);
  }
}

class SandboxAgent {
 public:
  void serve() {
    while (auto request = receive_agent_message(agent_channel)) {
      std::vector<int> descriptors;
      Json answer;
      try {
        answer = handle(*request, descriptors);
      } catch (const std::exception& error) {
        answer = {{"error", error.what()}};
      }
      request.reset();
      if (!send_agent_message(agent_channel, answer, descriptors)) break;
      socket_ = {};
    }
    children_.clear();
    lasting_.clear();
    kill_strays();
    if (!temporary_.empty()) remove_tree(temporary_);
  }

 private:
  Json handle(const AgentMessage& request, std::vector<int>& descriptors) {
    const Json& body = request.body;
    const auto& action = body.at("do").get_ref<const std::string&>();
    if (action == "start") return start(request, descriptors);
    if (action == "finish") return finish(body);
    if (action == "reset") reset();
    if (action == "prepare") prepare(body);
    if (action == "put") put(body.at("files"), body.at("home").get<std::string>());
    if (action == "socket") {
      const int type = body.at("type").get<int>() | SOCK_CLOEXEC;
      socket_ = Descriptor(static_cast<int>(checked(::socket(body.at("family"), type, 0), "open a socket")));
      descriptors.push_back(socket_.get());
    }
    return Json::object();
  }

  void prepare(const Json& body) {
    Layout layout;
    for (const auto& row : body.at("layout")) layout[row[0].get<std::string>()] = {row[1], row[2]};
    temporary_ = body.at("temporary").get<std::string>();
    const rlimit no_core_dumps{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core_dumps);
    if (!temporary_.empty()) {
      ::prctl(PR_SET_CHILD_SUBREAPER, 1);
      tree_.emplace(layout, fs::path());
      tree_->restore();
      return;
    }

    // The privileges over the sandbox's namespaces stay with us and pass to no guard.
    checked(::prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0), "drop privileges");
    const auto staging = fs::path(agent_host_root).parent_path();
    staging_ = Descriptor(::open(staging.c_str(), O_PATH | O_CLOEXEC));
    checked(::mount("tmpfs", staging.c_str(), "tmpfs", MS_RDONLY, "mode=000"), "cover the host's files");
    tree_.emplace(layout, std::format("/proc/self/fd/{}", staging_.get()));
    tree_->restore();
    checked(::mount(nullptr, "/", nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID | MS_NODEV, nullptr),
            "protect /");
    tree_->forget_read_only_places();
    std::size_t number = 0;
    for (const auto& address : body.at("addresses")) add_loopback_address(address, ++number);
  }

  static void put(const Json& files, const fs::path& home) {
    for (const auto& row : files) {
      const fs::path path = row[0].get<std::string>();
      // A link on the way leads to the user's real files.
      fs::path folder = home;
      for (const auto& step : path.parent_path().lexically_relative(home)) {
        folder /= step;
        if (is_within(path, home) && fs::is_symlink(folder)) fs::remove(folder);
      }
      fs::create_directories(path.parent_path());
      if (!path.has_filename()) continue;
      remove_tree(path);
      if (!row[1].is_null()) create_fixture(path, row[1].get_ref<const std::string&>());
    }
  }

  Json start(const AgentMessage& request, std::vector<int>& descriptors) {
    const Json& body = request.body;
    std::vector<int> streams;
    streams.reserve(request.descriptors.size());
    for (const auto& descriptor : request.descriptors) streams.push_back(descriptor.get());
    auto child =
        spawn({body.at("argv"), body.at("environment"), body.at("directory").get<std::string>()}, streams);
    descriptors.push_back(child->exit_descriptor());
    if (body.at("lasting").get<bool>()) lasting_.insert(child->pid());
    children_[++started_] = std::move(child);
    return {{"child", started_}};
  }

  Json finish(const Json& body) {
    Process::Exit exit{Observation::Ending::signalled, SIGKILL};
    if (const auto found = children_.find(body.at("child")); found != children_.end()) {
      if (body.at("ended").get<bool>()) exit = found->second->wait();
      lasting_.erase(found->second->pid());
      children_.erase(found);
    }
    return {{"ending", exit.ending}, {"code", exit.code}};
  }

  void reset() {
    std::erase_if(children_, [&](const auto& entry) { return !lasting_.contains(entry.second->pid()); });
    kill_strays();
    tree_->restore();
  }

  // Every orphan becomes our child, so killing children until there are none reaches them all.
  void kill_strays() const {
    siginfo_t any{};
    if (::waitid(P_ALL, 0, &any, WEXITED | WNOHANG | WNOWAIT) != 0) return;
    if (::getpid() == 1 && lasting_.empty()) ::kill(-1, SIGKILL);
    for (bool found = true; found;) {
      found = false;
      std::istringstream children(read_file("/proc/thread-self/children"));
      for (pid_t pid = 0; children >> pid;) {
        if (lasting_.contains(::getsid(pid))) continue;
        ::kill(pid, SIGKILL);
        ::waitpid(pid, nullptr, 0);
        found = true;
      }
    }
  }

  std::optional<ScratchTree> tree_;
  fs::path temporary_;
  Descriptor staging_;
  Descriptor socket_;
  std::map<std::size_t, std::unique_ptr<Child>> children_;
  std::set<pid_t> lasting_;
  std::size_t started_ = 0;
};

}  // namespace

void serve_if_sandbox_agent(int argc, char** argv) {
  if (argc > 3 && argv[1] == tracer_flag) trace_paths(std::stoi(argv[2]), argv + 3);
  if (argc != 2 || argv[1] != agent_flag) return;
  ::close(agent_program);
  SandboxAgent().serve();
  ::_exit(0);
}

}  // namespace guardfuzz
