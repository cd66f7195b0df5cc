#include "targets/warm/warm_launcher.hpp"

#include <algorithm>

#include "targets/warm/launch_line.hpp"
#include "targets/warm/server.hpp"

namespace guardfuzz {
namespace {

// Each variation of a hook's variables or folder needs an interpreter of its own.
constexpr std::size_t most_servers = 12;
// Warm runs are given up once more than this many, plus half of the useful ones, were wasted.
constexpr std::size_t tolerated_waste = 8;
// Code that the interpreter has met before can run several times as fast, so only a warm run that takes a
// small share of the time limit shows that a cold one would meet it.
constexpr double trusted_share = 0.1;
constexpr double awaited_share = 0.25;

}  // namespace

WarmLauncher::WarmLauncher(Sandbox& sandbox, ShimPlugins plugins)
    : sandbox_(sandbox), plugins_(std::move(plugins)) {}

WarmLauncher::~WarmLauncher() = default;

Observation WarmLauncher::run(const Launch& launch, const Exchange& exchange) {
  auto seen = run_warm(launch, exchange);
  return seen ? std::move(*seen) : sandbox_.run(launch, exchange);
}

std::optional<Observation> WarmLauncher::run_warm(const Launch& launch, const Exchange& exchange) {
  feedback_.clear();
  auto& history = histories_[launch.argv];
  const bool plain = exchange.input.size() <= WarmServer::most_input && exchange.input_delay == Seconds(0);
  return plain && !cold_ && !history.given_up ? try_warm(launch, exchange, history) : std::nullopt;
}

std::optional<Observation> WarmLauncher::try_warm(const Launch& launch, const Exchange& exchange,
                                                  History& history) {
  auto entry = std::ranges::find(servers_, launch, &Running::launch);
  if (entry == servers_.end()) {
    if (servers_.size() >= most_servers) return std::nullopt;
    entry = servers_.insert(
        entry,
        {launch, WarmServer::start(sandbox_, launch, {exchange.input, exchange.timeout / 2}, plugins_)});
  }
  auto& server = entry->server;
  if (!server) {
    servers_.erase(entry);
    history.given_up = history.warm == 0 || ++history.wasted > tolerated_waste + history.warm / 2;
    if (history.warm == 0 && names_interpreter(launch))
      obstacle_ =
          "has a launch line that cannot run warm, such as one with a redirection, an unusual flag, a "
          "wrapper script that waits or a Node before 26";
    return std::nullopt;
  }

  auto answer = server->run({exchange.input, exchange.timeout * awaited_share});
  if (answer.seen && answer.seen->seconds > exchange.timeout.count() * trusted_share)
    answer = {.obstacle = "takes more than a tenth of its time limit"};
  if (!answer.seen && ++history.wasted > tolerated_waste + history.warm / 2) {
    history.given_up = true;
    obstacle_ = answer.obstacle;
  }
  if (history.given_up || !server->alive()) servers_.erase(entry);
  answer.seen ? sandbox_.finish_case() : sandbox_.reset();
  if (answer.seen) {
    ++history.warm;
    ++warm_runs_;
    feedback_ = std::move(answer.feedback);
  }
  return std::move(answer.seen);
}

}  // namespace guardfuzz
