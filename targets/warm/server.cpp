#include "targets/warm/server.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <format>

#include "corpus/embedded.hpp"
#include "targets/process/interrupt.hpp"
#include "targets/process/spawn.hpp"
#include "targets/sandbox/channel.hpp"
#include "targets/warm/launch_line.hpp"

namespace guardfuzz {
namespace shim {
namespace {

constexpr std::string_view folder = ".guardfuzz-shims";
// Programs that wait for the interpreter, and leave its streams and exit status as they are. When `timeout`
// ends a server, the case at hand runs cold and the next one gets a new server.
constexpr std::string_view waiting_wrappers = "timeout uv uvx";

constexpr int forking = 1;
constexpr int in_place = 2;
constexpr std::int32_t longest_part = 64 << 20;

struct Message {
  int status = 0;
  std::array<std::string, 3> parts;  // stdout, stderr, feedback
};

// Gives up as soon as `sooner` is readable.
bool becomes_readable(int fd, Seconds limit, int sooner = -1) {
  std::array<pollfd, 3> watched{{{fd, POLLIN, 0}, {sooner, POLLIN, 0}, {interrupt_descriptor(), POLLIN, 0}}};
  ::poll(watched.data(), watched.size(), static_cast<int>(std::ceil(std::min(limit.count(), 3600.0) * 1000)));
  throw_if_interrupted();
  return watched[0].revents != 0;
}

std::optional<Message> receive(int fd, Seconds limit) {
  const auto wait = [&] { return becomes_readable(fd, limit); };
  std::array<std::int32_t, 4> head{};
  if (!receive_exactly(fd, head.data(), sizeof head, wait)) return std::nullopt;
  Message message{head[0]};
  for (std::size_t i = 0; i < message.parts.size(); ++i) {
    if (head[i + 1] < 0 || head[i + 1] > longest_part) return std::nullopt;
    auto& part = message.parts[i];
    part.resize(head[i + 1]);
    if (!receive_exactly(fd, part.data(), part.size(), wait)) return std::nullopt;
  }
  return message;
}

bool send_at_once(int fd, std::string_view bytes) {
  return ::send(fd, bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL) == std::ssize(bytes);
}

Fixtures files(const ShimPlugins& plugins) {
  Fixtures all{{std::format("~/{}/plugin.py", folder), plugins.python},
               {std::format("~/{}/plugin.cjs", folder), plugins.node},
               {std::format("~/{}/wrappers", folder), std::string(waiting_wrappers)}};
  for (const fs::path name : {"python/sitecustomize.py", "python/guardfuzz_traces.py", "node/main.cjs",
                              "node/builtins.cjs", "node/launch.cjs", "node/modules.cjs", "node/process.cjs",
                              "node/run.cjs", "node/snapshot.cjs", "node/sources.cjs"}) {
    all[std::format("~/{}/{}", folder, name.filename().string())] =
        embedded_file("targets/shims/" + name.string());
  }
  return all;
}

// One fork of the server, which tells how it ended.
class Fork final : public Process {
 public:
  explicit Fork(int control) : control_(control) {}

  [[nodiscard]] int exit_descriptor() const override { return control_; }
  Exit wait() override {
    ending = receive(control_, Seconds(1));
    return {Observation::Ending::exited, ending ? ending->status : 0};
  }

  std::optional<Message> ending;

 private:
  int control_;
};

}  // namespace
}  // namespace shim

std::unique_ptr<WarmServer> WarmServer::start(Sandbox& sandbox, const Launch& launch, const Exchange& probe,
                                              const ShimPlugins& plugins) {
  // The first time, a package runner may report that it has made an environment.
  for (int attempt = 0; attempt < 2; ++attempt) {
    auto server = std::make_unique<WarmServer>();
    sandbox.put(shim::files(plugins));
    if (launch.streams == StreamKind::pipes) sandbox.put({{std::format("~/{}/pipes", shim::folder), ""}});
    {
      auto [ours, theirs] = socket_pair(SOCK_STREAM);
      server->control_ = std::move(ours);
      server->streams_ = launch.streams;
      server->process_ =
          sandbox.start(with_shims(launch, sandbox.home() / shim::folder), true, {theirs.get()});
    }
    const bool greeted = server->greet(probe);
    if (!greeted || (attempt == 0 && !server->preamble_.empty())) server.reset();
    sandbox.reset();
    if (server || !greeted) return server;
  }
  return nullptr;
}

bool WarmServer::greet(const Exchange& probe) {
  if (!shim::send_at_once(process_->in.get(), probe.input)) return false;
  ::shutdown(process_->in.get(), SHUT_WR);
  // Any other hook just ends, and may leave a child that holds our descriptor.
  if (!shim::becomes_readable(control_.get(), probe.timeout, process_->exit_descriptor())) return false;
  const auto hello = shim::receive(control_.get(), probe.timeout);
  forks_ = hello && hello->status == shim::forking;
  if (!forks_ && (!hello || hello->status != shim::in_place)) return false;
  preamble_ = receive_waiting(process_->err, 4096);
  if (preamble_ != "\n" && !preamble_.ends_with("\n\n")) return false;
  preamble_.pop_back();
  return receive_waiting(process_->out, probe.input.size() + 1) == probe.input;
}

WarmServer::Answer WarmServer::run(const Exchange& exchange) {
  auto answer = forks_ ? run_forked(exchange) : run_in_place(exchange);
  if (answer.seen) answer.seen->err.insert(0, preamble_);
  return answer;
}

WarmServer::Answer WarmServer::lost() {
  process_.reset();
  return {.obstacle = "is slow, or leaves the interpreter unfit for another case"};
}

WarmServer::Answer WarmServer::run_forked(const Exchange& exchange) {
  shim::Fork fork(control_.get());
  auto rest = exchange;
  {
    Streams streams(streams_);
    rest.input = streams.send_ahead(exchange.input);
    if (!send_agent_message(control_.get(), nullptr, streams.for_child({}))) return lost();
    streams.hand_to(fork);
  }
  auto seen = observe(fork, rest);
  if (!fork.ending) return lost();
  if (fork.ending->status < 0) return {.obstacle = "ends by a signal"};
  return {.seen = std::move(seen), .feedback = std::move(fork.ending->parts[2])};
}

WarmServer::Answer WarmServer::run_in_place(const Exchange& exchange) {
  const auto start = std::chrono::steady_clock::now();
  const auto length = static_cast<std::int32_t>(exchange.input.size());
  std::string request(reinterpret_cast<const char*>(&length), sizeof length);
  if (!shim::send_at_once(control_.get(), request.append(exchange.input))) return lost();
  auto message = shim::receive(control_.get(), exchange.timeout);
  // Output on the server's own streams has gone round the shim.
  if (!message || !receive_waiting(process_->out, 1).empty() || !receive_waiting(process_->err, 1).empty())
    return lost();
  auto& [out, err, feedback] = message->parts;
  if (message->status < 0) return {.obstacle = printable(out)};
  return {.seen = Observation{.code = message->status,
                              .out = std::move(out),
                              .err = std::move(err),
                              .seconds = Seconds(std::chrono::steady_clock::now() - start).count()},
          .feedback = std::move(feedback)};
}

}  // namespace guardfuzz
