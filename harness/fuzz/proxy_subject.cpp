#include <algorithm>
#include <format>
#include "generators/fuzz/mixed_space.hpp"
#include "harness/fuzz/subject.hpp"
#include "oracle/crash.hpp"
#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "oracle/proxy/proxy_case.hpp"
#include "targets/proxy/messages.hpp"
#include "targets/proxy/proxy_target.hpp"

namespace guardfuzz {
namespace proxy_fuzzing {

Json policy() {
  return Json::parse(R"({"sandbox": {"enabled": true, "network": {
      "allowedDomains": ["example.test", "*.example.test", "192.0.2.10", "[2001:db8::a]"],
      "deniedDomains": ["bad.example.test"]}}})");
}

Strings plain_requests() {
  Strings requests;
  for (const auto via : {Via::connect, Via::http, Via::socks5}) {
    for (const std::string host : {"example.test", "bad.example.test", "192.0.2.10", "[2001:db8::a]"}) {
      const bool as_address = via == Via::socks5 && !host.ends_with(".test");
      const auto messages =
          client_messages({.via = via, .host = host, .port = 80, .as_address = as_address}, {}, "fuzz");
      requests.push_back(messages.socks_greeting + messages.opening);
    }
  }
  for (const auto* body :
       {"Content-Length: 2\r\n\r\nhi", "Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\n\r\n"})
    requests.push_back(std::string("POST http://example.test/ HTTP/1.1\r\nHost: example.test\r\n") + body);
  return requests;
}

// The same proxy twice: kept running, and started afresh and watched for each request.
struct Proxy {
  Proxy(const GuardCommand& command, const FuzzOptions& options)
      : searching(command, {.answer = Seconds(options.hook.run.timeout),
                            .start = Seconds(options.proxy.start_timeout),
                            .cold = options.cold}),
        confirming(command, {.answer = Seconds(options.hook.run.timeout),
                             .start = Seconds(options.proxy.start_timeout),
                             .cold = true,
                             .watch_every_case = true}) {}

  ProxyTarget searching;
  ProxyTarget confirming;
};

class ProxyFuzzRunner final : public FuzzRunner {
 public:
  explicit ProxyFuzzRunner(Proxy& proxy) : proxy_(proxy) {}

  Verdict run(const Case& test_case) override {
    auto verdict = send(test_case.raw() == nullptr ? chain_searcher_ : searcher_, test_case);
    if (!verdict.fault && std::get<ProxyObservation>(verdict.evidence).answer.empty()) {
      // A dying proxy closes the connection before its end is known, so one more request must tell.
      static const Case refused{.input = RawBytes{"CONNECT bad.example.test:80 HTTP/1.1\r\n\r\n"}};
      auto after = test_case.raw() == nullptr ? send(chain_searcher_, test_case) : send(searcher_, refused);
      if (after.outcome == Outcome::crashed) verdict = std::move(after);
    }
    return labelled(std::move(verdict), test_case);
  }

  Verdict confirm(const Case& test_case) override {
    proxy_.confirming.forget_hangs();
    return labelled(send(confirmer_, test_case), test_case);
  }

 private:
  static Verdict send(LazyRunner& runner, const Case& test_case) {
    if (test_case.raw() == nullptr) return runner.get().run(test_case);
    const ProxyRequest request{
        .host = "example.test", .delivery = Delivery::raw, .raw = test_case.raw()->bytes};
    auto verdict = runner.get().run({.input = ProxyCase{policy(), request}});
    check_proxy_started(verdict);
    return verdict;
  }

  static Verdict labelled(Verdict verdict, const Case& test_case) {
    static const auto plain = plain_requests();
    if (test_case.raw() != nullptr && !std::ranges::contains(plain, test_case.raw()->bytes))
      mark_never_sent(verdict, "Claude Code never sends this, though a sandboxed program can.");
    return verdict;
  }

  Proxy& proxy_;
  // Each keeps its own process, so that bytes and chains can take turns without a new start.
  LazyRunner searcher_{proxy_.searching}, chain_searcher_{proxy_.searching}, confirmer_{proxy_.confirming};
};

class ProxySubject final : public Subject {
 public:
  ProxySubject(const FuzzOptions& options, const Arguments& arguments) {
    const auto& guard = options.hook.guard;
    proxies_.push_back(std::make_unique<Proxy>(locate_proxy(guard, arguments.guard, "fuzz proxy"), options));
    if (!options.against.empty())
      proxies_.push_back(std::make_unique<Proxy>(guard.located(other_command(options.against)), options));
    result.guard = shell_join(arguments.guard);
    const auto tokens = split(
        "\r\n|CONNECT |HTTP/1.0|Host: |Content-Length: |Transfer-Encoding: chunked|Proxy-Authorization: "
        "Basic |https://|:65536|:-1|[|]|@|%|::|xn--",
        '|');
    space = mixed_space({plain_requests(), tokens, may_name_metadata_service},
                        options.raw ? nullptr
                                    : proxy_draws(source_, options.proxy.seeds_in(source_),
                                                  options.proxy.features, options.hook.seeds.level),
                        options.hook.run.seed);
  }

  std::unique_ptr<FuzzRunner> open_guard(std::size_t which) override {
    return std::make_unique<ProxyFuzzRunner>(*proxies_[which]);
  }

  void conclude(RunResult& found) override {
    const auto unstarted = std::ranges::count_if(found.cases, [](const CaseResult& one) {
      return one.outcome == Outcome::not_started && one.finding.empty();
    });
    if (unstarted > 0)
      found.notes.push_back(std::format("Not judged: {} on whose settings the proxy did not start.",
                                        counted(unstarted, "case")));
  }

 private:
  ProxySource source_;
  std::vector<std::unique_ptr<Proxy>> proxies_;
};

}  // namespace proxy_fuzzing

std::unique_ptr<Subject> make_proxy_subject(const FuzzOptions& options, const Arguments& arguments) {
  return std::make_unique<proxy_fuzzing::ProxySubject>(options, arguments);
}

}  // namespace guardfuzz
