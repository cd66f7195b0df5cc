// The process that stands between the sandbox's supervisor and a watched program.

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <format>
#include <map>
#include <optional>

#include "targets/sandbox/layout.hpp"
#include "targets/sandbox/path_log.hpp"

namespace guardfuzz {
namespace {

constexpr int no_argument = -1;

// Which arguments of a system call say what it does to which path.
struct PathCall {
  std::uint32_t number;
  PathUse::Kind kind;
  int folder;  // the descriptor from which a relative path starts
  int path;
  int open_flags = no_argument;
};

const std::vector<PathCall>& path_calls() {
  using enum PathUse::Kind;
  static const std::vector<PathCall> calls{
      {SYS_openat, reads, 0, 1, 2},
      {SYS_openat2, reads, 0, 1},
      {SYS_newfstatat, looks, 0, 1},
      {SYS_statx, looks, 0, 1},
      {SYS_faccessat, looks, 0, 1},
      {SYS_faccessat2, looks, 0, 1},
      {SYS_readlinkat, looks, 0, 1},
      {SYS_chdir, looks, no_argument, 0},
      {SYS_getdents64, lists, 0, no_argument},
      {SYS_execve, runs, no_argument, 0},
      {SYS_connect, connects, no_argument, 1},
      {SYS_mkdirat, writes, 0, 1},
      {SYS_renameat, writes, 2, 3},
      {SYS_renameat2, writes, 2, 3},
#ifdef SYS_open  // Newer architectures have only the calls above.
      {SYS_open, reads, no_argument, 0, 1},
      {SYS_stat, looks, no_argument, 0},
      {SYS_lstat, looks, no_argument, 0},
      {SYS_access, looks, no_argument, 0},
      {SYS_readlink, looks, no_argument, 0},
      {SYS_mkdir, writes, no_argument, 0},
      {SYS_rename, writes, no_argument, 1},
#endif
  };
  return calls;
}

// Makes only those calls stop for the tracer, each with its place in the table.
bool stop_at_path_calls() {
  std::vector<sock_filter> filter{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)}};
  for (std::uint32_t place = 0; const auto& call : path_calls()) {
    filter.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, 1, call.number});
    filter.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_TRACE | place++});
  }
  filter.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  return ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

// What cannot be read stays zero.
template <typename Value>
Value value_in_process(pid_t pid, std::uint64_t address) {
  Value value{};
  const iovec ours{&value, sizeof value - 1};
  const iovec theirs{reinterpret_cast<void*>(address), ours.iov_len};  // NOLINT(performance-no-int-to-ptr)
  ::process_vm_readv(pid, &ours, 1, &theirs, 1, 0);
  return value;
}

std::string text_in_process(pid_t pid, std::uint64_t address) {
  return value_in_process<std::array<char, PATH_MAX>>(pid, address).data();
}

std::string socket_path_in_process(pid_t pid, std::uint64_t address) {
  const auto socket = value_in_process<sockaddr_un>(pid, address);
  if (socket.sun_family == AF_UNIX) return socket.sun_path;
  return socket.sun_family == AF_INET || socket.sun_family == AF_INET6 ? "/" : "";
}

fs::path process_link(pid_t pid, std::string_view name) {
  std::error_code ignored;
  return fs::read_symlink(std::format("/proc/{}/{}", pid, name), ignored);
}

std::optional<PathUse> use_on_entry(pid_t pid, const PathCall& call, const std::uint64_t* arguments) {
  PathUse use{.kind = call.kind};
  if (call.path != no_argument) {
    const auto address = arguments[call.path];
    use.path = call.kind == PathUse::Kind::connects ? socket_path_in_process(pid, address)
                                                    : text_in_process(pid, address);
    if (use.path.empty()) return std::nullopt;
  }
  if (!use.path.is_absolute()) {
    const int folder = call.folder == no_argument ? AT_FDCWD : static_cast<int>(arguments[call.folder]);
    use.path = process_link(pid, folder == AT_FDCWD ? "cwd" : std::format("fd/{}", folder)) / use.path;
  }
  if (!use.path.is_absolute() || is_within(use.path, "/proc") || is_within(use.path, "/dev/fd"))
    return std::nullopt;
  if (call.open_flags != no_argument) {
    const auto flags = arguments[call.open_flags];
    if ((flags & O_ACCMODE) == O_WRONLY || (flags & O_TRUNC) != 0) use.kind = PathUse::Kind::writes;
    if ((flags & (O_PATH | O_DIRECTORY)) != 0) use.kind = PathUse::Kind::looks;
  }
  use.program = process_link(pid, "exe").filename();
  return use;
}

class PathTracer {
 public:
  explicit PathTracer(int log) : log_(log) {}

  // Returns the wait status of `first`.
  int follow(pid_t first) {
    int status = 0;
    for (pid_t pid = 0; (pid = ::waitpid(-1, &status, __WALL)) > 0;) {
      if (WIFSTOPPED(status)) {
        resume(pid, status);
      } else if (pid == first) {
        break;
      }
    }
    return status;
  }

 private:
  void resume(pid_t pid, int status) {
    const int event = status >> 16;
    const bool leaves_call = WSTOPSIG(status) == (SIGTRAP | 0x80);
    __ptrace_syscall_info info{};
    if (event == PTRACE_EVENT_SECCOMP || leaves_call)
      ::ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof info, &info);
    if (info.op == PTRACE_SYSCALL_INFO_SECCOMP && info.seccomp.ret_data < path_calls().size()) {
      if (auto use = use_on_entry(pid, path_calls()[info.seccomp.ret_data], info.seccomp.args))
        unfinished_[pid] = std::move(*use);
    }
    if (leaves_call) {
      if (auto use = unfinished_.extract(pid)) record(std::move(use.mapped()), info.exit.rval);
    }
    // Each new process starts with a SIGSTOP that is meant for us.
    const bool own_signal = event == 0 && !leaves_call && WSTOPSIG(status) != SIGSTOP;
    ::ptrace(unfinished_.contains(pid) ? PTRACE_SYSCALL : PTRACE_CONT, pid, 0L,
             own_signal ? long{WSTOPSIG(status)} : 0L);
  }

  void record(PathUse use, std::int64_t result) const {
    use.found = use.kind == PathUse::Kind::connects ? result == 0 && use.path != "/"
                                                    : result != -ENOENT && result != -ENOTDIR;
    if (!use.found && use.path.has_relative_path() && is_system_folder(*std::next(use.path.begin()))) return;
    std::error_code error;
    const auto real = fs::weakly_canonical(use.path, error);
    use.path = error ? use.path.lexically_normal() : real;
    if (!use.path.has_filename()) use.path = use.path.parent_path();
    write_all(log_, path_record(use), "log a path");
  }

  int log_;
  std::map<pid_t, PathUse> unfinished_;
};

}  // namespace

void trace_paths(int log, char** command) {
  constexpr int cannot_run = 127;
  const pid_t child = ::fork();
  if (child == 0) {
    ::close(log);
    if (::ptrace(PTRACE_TRACEME, 0, 0L, 0L) == 0 && ::raise(SIGSTOP) == 0 && stop_at_path_calls())
      ::execvp(command[0], command);
    ::_exit(cannot_run);
  }
  int status = 0;
  if (child < 0 || ::waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status)) ::_exit(cannot_run);
  ::close_range(0, log - 1, 0);
  ::ptrace(PTRACE_SETOPTIONS, child, 0L,
           long{PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL});
  ::ptrace(PTRACE_CONT, child, 0L, 0L);
  status = PathTracer(log).follow(child);
  ::_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
}

}  // namespace guardfuzz
