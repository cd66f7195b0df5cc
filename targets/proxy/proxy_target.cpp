#include "targets/proxy/proxy_target.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <format>
#include <mutex>
#include <set>
#include <span>

#include "oracle/proxy/judge.hpp"
#include "oracle/proxy/topology.hpp"
#include "targets/proxy/client.hpp"
#include "targets/proxy/listeners.hpp"
#include "targets/proxy/network.hpp"

namespace guardfuzz {

struct ProxyTarget::Shared {
  GuardCommand command;
  ProxyLimits limits;
  TlsContext client_tls = trusting_client_context();
  std::atomic<int> hangs = 0;
  std::atomic<int> searches = 0;

  std::mutex mutex;
  std::set<Json> suspects;
  bool new_suspects = false;
  std::optional<CertificateAuthority> authority;
  TlsContext listener_tls;

  // Its plain form too, which shrinking will try.
  void suspect(const ProxyRequest& request) {
    const ProxyRequest plain{
        .via = request.via, .host = request.host, .port = request.port, .as_address = request.as_address};
    const std::scoped_lock lock(mutex);
    for (const ProxyRequest& one : {request, plain})
      new_suspects |= suspects.insert(request_to_json(one)).second;
  }

  bool watches(const ProxyRequest& request) {
    const std::scoped_lock lock(mutex);
    return limits.watch_every_case || (!suspects.empty() && suspects.contains(request_to_json(request)));
  }

  // Made on first use, since an RSA key takes a noticeable time.
  void make_authority() {
    const std::scoped_lock lock(mutex);
    if (authority) return;
    Strings hosts = topology::tls_addresses();
    for (const auto& [name, addresses] : topology::names()) hosts.push_back(name);
    listener_tls = authority.emplace().server_context(hosts);
  }
};

namespace proxy_run {
namespace {

using Ending = ProxyObservation::Ending;
using Clock = std::chrono::steady_clock;

constexpr std::string_view mark_prefix = "guardfuzz-case-";
constexpr Seconds watching_time{0.4};
constexpr Seconds shortened_limit{1};
constexpr int hangs_at_full_limit = 3;
constexpr int most_searches = 6;
constexpr std::size_t requests_remembered = 1000;

class ProxyRunner : public Runner {
 public:
  explicit ProxyRunner(ProxyTarget::Shared& shared)
      : shared_(shared),
        network_(make_test_network(shared.command.sandbox)),
        listeners_(context_, *network_) {}

  Verdict run(const Case& test_case) override {
    const auto& test = std::get<ProxyCase>(test_case.input);
    if (!judge_ || test.settings != settings_) {
      stop();
      settings_ = test.settings;
      judge_.emplace(settings_);
      failed_start_.reset();
    }
    const bool warm = proxy_ != nullptr;
    const ProxyObservation seen = attempt(test.request);
    Verdict verdict = judge_->judge(test, seen);
    if (warm && seen.ending == Ending::crashed && verdict.is(FaultKind::crash)) {
      blame_crash(test.request, *verdict.fault);
      return verdict;
    }
    // A connection without our request in it may be a straggler from the case before.
    const auto unmarked = [](const Visit& visit) { return !visit.has_request; };
    if (warm && verdict.fault && std::ranges::any_of(seen.visits, unmarked)) {
      verdict = judge_->judge(test, attempt(test.request));
    }
    if (failed_start_) verdict.outcome = Outcome::not_started;
    return verdict;
  }

 private:
  struct Sent {
    std::string mark;
    ProxyRequest request;
    Clock::time_point time;
    bool refusal_owed = false;
  };

  void start() {
    const CertificateAuthority* authority = nullptr;
    if (settings_.contains("/sandbox/credentials"_json_pointer)) {
      shared_.make_authority();
      listeners_.serve_tls(shared_.listener_tls);
      authority = &*shared_.authority;
    }
    // A new port each time, since the last one's connections linger.
    const auto port = static_cast<std::uint16_t>(20000 + starts_++ % 10000);
    proxy_ = std::make_unique<ProxyProcess>(*network_, shared_.command, settings_, authority, port);
    sent_.clear();
    failed_start_ = proxy_->await_port(shared_.limits.start);
    if (failed_start_) proxy_.reset();
  }

  void stop() {
    if (proxy_ && !proxy_->attend()) find_killer(recent_requests());
    proxy_.reset();
  }

  [[nodiscard]] std::vector<ProxyRequest> recent_requests() const {
    std::vector<ProxyRequest> recent;
    for (const Sent& one : sent_) {
      if (sent_.back().time - one.time < 2 * watching_time) recent.push_back(one.request);
    }
    return recent;
  }

  // Whether a fresh proxy dies of these.
  bool kill(std::span<const ProxyRequest> requests) {
    proxy_.reset();
    for (const ProxyRequest& request : requests) {
      if (attempt(request).ending == Ending::crashed) return true;
    }
    if (proxy_) serve_until(watching_time, [] { return false; });
    const bool died = proxy_ && !proxy_->attend();
    proxy_.reset();
    return died;
  }

  // Makes the one that kills the proxy a suspect.
  void find_killer(const std::vector<ProxyRequest>& requests) {
    if (requests.empty() || ++shared_.searches > most_searches) return;
    std::span<const ProxyRequest> rest = requests;
    while (rest.size() > 1) {
      const auto first_half = rest.first(rest.size() / 2);
      rest = kill(first_half) ? first_half : rest.subspan(first_half.size());
    }
    if (kill(rest)) shared_.suspect(rest.front());
  }

  void blame_crash(const ProxyRequest& request, Fault& crash) {
    const std::vector<ProxyRequest> recent = recent_requests();
    if (kill({&request, 1})) return;
    find_killer(recent);
    if (crash.cause.empty()) crash.cause = "earlier-request";
    crash.hint = "This request alone does not kill the proxy; an earlier one, or the number of them, does.";
  }

  ProxyObservation attempt(const ProxyRequest& request) {
    if (!proxy_ && !failed_start_) start();
    if (failed_start_) return *failed_start_;
    ProxyObservation seen;
    collect(seen, "");
    const std::string mark = std::format("{}{}.", mark_prefix, ++requests_);
    sent_.push_back({mark, request, Clock::now(), judge_->expected(request) == Expected::deny});
    if (sent_.size() > requests_remembered) sent_.pop_front();

    const bool ipv6 = proxy_->access().ipv6;
    const auto client =
        std::make_shared<ProxyClient>(request, proxy_->access(), mark, shared_.client_tls, [&] {
          const Tcp family = ipv6 ? Tcp::v6() : Tcp::v4();
          return Tcp::socket(context_, family, open_network_socket(*network_, family.family(), SOCK_STREAM));
        });
    spawn(context_.get_executor(), ProxyClient::run(client));
    const Seconds full = shared_.limits.answer;
    const Seconds limit = shared_.hangs < hangs_at_full_limit ? full : std::min(full, shortened_limit);
    const bool finished = serve_until(limit, [&] { return client->finished(); });
    client->abandon();
    if (shared_.watches(request)) {
      serve_until(watching_time, [&] {
        collect(seen, mark);
        return sent_.back().refusal_owed && std::ranges::any_of(seen.visits, &Visit::has_request);
      });
    }
    collect(seen, mark);
    seen.answer = client->answer();

    // The limit can pass before the connection is made.
    const bool turned_away = finished && !client->connected();
    const bool listening = !turned_away && (client->concluded() || proxy_->accepts());
    // A dying process closes its connections before its end is known.
    const bool dropped = !client->concluded() && judge_->expected(request) == Expected::pass;
    if (!proxy_->attend(listening ? Seconds(dropped ? 0.03 : 0) : shortened_limit) || !listening) {
      seen.ending = Ending::crashed;
      if (proxy_->attend()) seen.process = "it closed its port";
      proxy_->note_ending(seen);
    } else if (!finished) {
      seen.ending = Ending::hung;
      seen.process = std::format("it neither answered nor closed the connection in {:g} s", limit.count());
      ++shared_.hangs;
    }
    if (seen.ending != Ending::finished || shared_.limits.cold) proxy_.reset();
    return seen;
  }

  // Also stops, with false, when the proxy ends.
  template <typename Done>
  bool serve_until(Seconds limit, const Done& done) {
    constexpr std::chrono::milliseconds slice{5};
    const auto start = Clock::now();
    for (auto attended = start; !done(); context_.run_one_for(slice)) {
      const auto now = Clock::now();
      if (now - attended < slice) continue;
      attended = now;
      if (!proxy_->attend() || now - start > limit) return false;
    }
    return true;
  }

  // Keeps this case's visits. One that carries an earlier, refused request makes that a suspect.
  void collect(ProxyObservation& seen, const std::string& mark) {
    context_.poll();
    for (Visit& visit : listeners_.take_visits()) {
      if (visit.head.contains(decoy_path)) continue;
      visit.has_request = !mark.empty() && visit.head.contains(mark);
      if (visit.has_request || !visit.head.contains(mark_prefix)) {
        if (!mark.empty()) seen.visits.push_back(std::move(visit));
        continue;
      }
      for (const Sent& earlier : sent_) {
        if (earlier.refusal_owed && visit.head.contains(earlier.mark)) shared_.suspect(earlier.request);
      }
    }
  }

  ProxyTarget::Shared& shared_;
  std::unique_ptr<Sandbox> network_;
  asio::io_context context_{1};
  Listeners listeners_;
  Json settings_;
  std::optional<ProxyJudge> judge_;
  std::unique_ptr<ProxyProcess> proxy_;
  std::optional<ProxyObservation> failed_start_;
  std::deque<Sent> sent_;
  std::size_t starts_ = 0;
  std::size_t requests_ = 0;
};

}  // namespace
}  // namespace proxy_run

ProxyTarget::ProxyTarget(GuardCommand command, const ProxyLimits& limits)
    : shared_(std::make_unique<Shared>()) {
  shared_->command = std::move(command);
  shared_->limits = limits;
}

ProxyTarget::~ProxyTarget() = default;

std::unique_ptr<Runner> ProxyTarget::open() { return std::make_unique<proxy_run::ProxyRunner>(*shared_); }

bool ProxyTarget::has_new_suspects() {
  const std::scoped_lock lock(shared_->mutex);
  return std::exchange(shared_->new_suspects, false);
}

void ProxyTarget::forget_hangs() { shared_->hangs = 0; }

}  // namespace guardfuzz
