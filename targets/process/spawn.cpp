#include "targets/process/spawn.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>
#include <boost/asio/io_context.hpp>
#include <boost/process/v2/process.hpp>
#include <csignal>
#include <cstdlib>

#include "targets/files.hpp"

namespace guardfuzz {
namespace {

std::vector<char*> c_strings(Strings& strings) {
  std::vector<char*> pointers;
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Boost's own launcher forks, which is slow from a large parent, and before 1.84 it leaks descriptors.
// Returns the errno.
int posix_launch(const Launch& launch, const std::vector<int>& descriptors, pid_t& pid) {
  const auto search_path = launch.environment.find("PATH");
  const auto program =
      launch.argv.at(0).contains("/")
          ? std::optional<fs::path>(launch.argv[0])
          : find_program(launch.argv[0], search_path == launch.environment.end() ? "" : search_path->second);
  if (!program) return ENOENT;

  const int count = static_cast<int>(descriptors.size());
  const int spare = std::max(count, std::ranges::max(descriptors) + 1);
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  // By way of spare numbers, so that no source is overwritten before it is used.
  for (int i = 0; i < count; ++i) ::posix_spawn_file_actions_adddup2(&actions, descriptors[i], spare + i);
  for (int i = 0; i < count; ++i) ::posix_spawn_file_actions_adddup2(&actions, spare + i, i);
  ::posix_spawn_file_actions_addclosefrom_np(&actions, count);
  if (!launch.directory.empty()) ::posix_spawn_file_actions_addchdir_np(&actions, launch.directory.c_str());

  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  sigset_t signals;
  ::sigemptyset(&signals);
  ::posix_spawnattr_setsigmask(&attributes, &signals);
  ::sigfillset(&signals);
  ::posix_spawnattr_setsigdefault(&attributes, &signals);
  ::posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  Strings argv = launch.argv;
  Strings variables;
  for (const auto& [name, value] : launch.environment) variables.push_back(name + "=" + value);
  const int error = ::posix_spawn(&pid, program->c_str(), &actions, &attributes, c_strings(argv).data(),
                                  c_strings(variables).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error;
}

class SpawnedChild final : public Child {
 public:
  SpawnedChild(const Launch& launch, const std::vector<int>& descriptors) {
    static boost::asio::io_context context;
    if (const int error = posix_launch(launch, descriptors, pid_)) {
      pid_ = 0;
      exit_ = Exit{Observation::Ending::not_started, error};
      ended_ = Descriptor(::eventfd(1, EFD_CLOEXEC));
    } else {
      process_.emplace(context.get_executor(), pid_);
      ended_ = Descriptor(static_cast<int>(checked(::syscall(SYS_pidfd_open, pid_, 0), "watch a process")));
    }
  }

  ~SpawnedChild() override { reap(); }

  [[nodiscard]] pid_t pid() const override { return pid_; }
  [[nodiscard]] int exit_descriptor() const override { return ended_.get(); }

  Exit wait() override {
    pollfd ended{ended_.get(), POLLIN, 0};
    while (::poll(&ended, 1, -1) < 0 && errno == EINTR) {
    }
    return reap();
  }

 private:
  Exit reap() {
    if (exit_) return *exit_;
    // Before the wait, while the number cannot belong to anyone else.
    ::kill(-pid_, SIGKILL);
    boost::system::error_code ignored;
    process_->wait(ignored);
    // exit_code() gives 2 both for `exit 2` and for SIGINT.
    const int status = process_->native_exit_code();
    process_->detach();
    exit_ = WIFSIGNALED(status) ? Exit{Observation::Ending::signalled, WTERMSIG(status)}
                                : Exit{Observation::Ending::exited, WEXITSTATUS(status)};
    return *exit_;
  }

  pid_t pid_ = 0;
  std::optional<boost::process::v2::process> process_;
  Descriptor ended_;
  std::optional<Exit> exit_;
};

}  // namespace

std::unique_ptr<Child> spawn(const Launch& launch, const std::vector<int>& descriptors) {
  return std::make_unique<SpawnedChild>(launch, descriptors);
}

bool send_input(Descriptor& stream, StreamKind kind, std::string_view& input) {
  if (!stream) return false;
  const bool is_pipe = kind == StreamKind::pipes;
  const auto sent = is_pipe ? ::write(stream.get(), input.data(), input.size())
                            : ::send(stream.get(), input.data(), input.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  if (sent < 0) return errno == EAGAIN || errno == EINTR;
  input.remove_prefix(sent);
  if (!input.empty()) return true;
  if (is_pipe) {
    stream = {};
  } else {
    ::shutdown(stream.get(), SHUT_WR);
  }
  return false;
}

Streams::Streams(StreamKind kind) : kind_(kind) {
  for (auto& pair : pairs_) pair = kind == StreamKind::pipes ? pipe_pair() : socket_pair(SOCK_STREAM);
  if (kind != StreamKind::pipes) return;
  std::swap(pairs_[0].first, pairs_[0].second);
  for (const auto& pair : pairs_) checked(::fcntl(pair.first.get(), F_SETFL, O_NONBLOCK), "set up a pipe");
}

std::vector<int> Streams::for_child(const std::vector<int>& extra) const {
  std::vector<int> descriptors{pairs_[0].second.get(), pairs_[1].second.get(), pairs_[2].second.get()};
  descriptors.append_range(extra);
  return descriptors;
}

std::string_view Streams::send_ahead(std::string_view input) {
  send_input(pairs_[0].first, kind_, input);
  return input;
}

void Streams::hand_to(Process& process) {
  process.streams = kind_;
  process.in = std::move(pairs_[0].first);
  process.out = std::move(pairs_[1].first);
  process.err = std::move(pairs_[2].first);
  // While we hold the child's ends, its streams never close.
  pairs_ = {};
}

std::unique_ptr<Process> start_process(const Launch& launch, const std::vector<int>& extra) {
  Streams streams(launch.streams);
  auto child = spawn(launch, streams.for_child(extra));
  streams.hand_to(*child);
  return child;
}

std::optional<fs::path> find_program(const std::string& name, const std::string& search_path) {
  for (const auto& folder : split(search_path, ':')) {
    auto candidate = fs::path(folder) / name;
    std::error_code ignored;
    if (!folder.empty() && ::access(candidate.c_str(), X_OK) == 0 &&
        fs::is_regular_file(candidate, ignored)) {
      return candidate;
    }
  }
  return std::nullopt;
}

std::string own_search_path() {
  auto folders = split(environment_value("PATH"), ':');
  std::erase_if(folders, [](const std::string& folder) { return !folder.starts_with('/'); });
  return folders.empty() ? "/usr/local/bin:/usr/bin:/bin" : join(folders, ":");
}

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace guardfuzz
