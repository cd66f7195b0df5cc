#include <algorithm>
#include <format>
#include "generators/fuzz/mixed_space.hpp"
#include "harness/fuzz/subject.hpp"
#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "oracle/proxy/proxy_case.hpp"
#include "targets/process/diagnosis.hpp"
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
      : program(shell_join(command.argv)),
        searching(command, {.answer = Seconds(options.hook.run.timeout),
                            .start = Seconds(options.proxy.start_timeout),
                            .cold = options.cold}),
        confirming(command, {.answer = Seconds(options.hook.run.timeout),
                             .start = Seconds(options.proxy.start_timeout),
                             .cold = true,
                             .watch_every_case = true}) {}

  std::string program;
  ProxyTarget searching;
  ProxyTarget confirming;
};

class ProxyFuzzRunner final : public FuzzRunner {
 public:
  explicit ProxyFuzzRunner(Proxy& proxy) : proxy_(proxy) {}

  Verdict run(const Case& test_case) override {
    const bool raw = ByteSpace::holds(test_case);
    const auto run_chain = [&] { return opened(proxy_.searching, chain_searcher_).run(test_case); };
    auto verdict = raw ? run_on(proxy_.searching, searcher_, test_case) : run_chain();
    if (verdict.fault || !string_member(verdict.reply, "answer").empty()) return verdict;
    // A dying proxy closes the connection before its end is known, so one more request must tell.
    static const auto refused = *ByteSpace({}, {}).build("CONNECT bad.example.test:80 HTTP/1.1\r\n\r\n");
    auto after = raw ? run_on(proxy_.searching, searcher_, refused, &test_case) : run_chain();
    return after.outcome == "crashed" ? after : verdict;
  }
  Verdict confirm(const Case& test_case) override {
    proxy_.confirming.forget_hangs();
    if (!ByteSpace::holds(test_case)) return opened(proxy_.confirming, confirmer_).run(test_case);
    return run_on(proxy_.confirming, confirmer_, test_case);
  }

 private:
  static Runner& opened(ProxyTarget& target, std::unique_ptr<Runner>& runner) {
    if (!runner) runner = target.open();
    return *runner;
  }

  Verdict run_on(ProxyTarget& target, std::unique_ptr<Runner>& runner, const Case& test_case,
                 const Case* blamed = nullptr) const {
    const ProxyCase sent{
        policy(), {.host = "example.test", .delivery = Delivery::raw, .raw = ByteSpace::bytes_of(test_case)}};
    auto verdict = opened(target, runner).run({.input = sent.to_input()});
    const auto process = string_member(verdict.reply, "process");
    if (verdict.outcome == "not_started")
      throw Error("the proxy did not start ({}): {}", proxy_.program, process);
    if (verdict.outcome == "crashed" && (verdict.fault->cause.empty() || blamed != nullptr)) {
      auto evidence = verdict.reply;
      evidence["stderr"] = process;
      verdict.fault->cause = crash_site(evidence);
    }
    // The listeners know a request by a mark that raw bytes lack, so the proxy's own answer must tell.
    const auto answer = string_member(verdict.reply, "answer");
    if (!verdict.fault)
      verdict.outcome = answer.starts_with("HTTP/1.") && answer.find(" 2") == 8 ? "served" : "refused";
    static const auto plain = plain_requests();
    if (!std::ranges::contains(plain, ByteSpace::bytes_of(blamed != nullptr ? *blamed : test_case)))
      label_never_sent(verdict, "Claude Code never sends this, though a sandboxed program can.");
    return verdict;
  }

  Proxy& proxy_;
  // Each keeps its own process, so that bytes and chains can take turns without a new start.
  std::unique_ptr<Runner> searcher_, chain_searcher_;
  std::unique_ptr<Runner> confirmer_;
};

class ProxySubject final : public Subject {
 public:
  ProxySubject(const FuzzOptions& options, const Arguments& arguments) {
    const auto& guard = options.hook.guard;
    proxies_.push_back(std::make_unique<Proxy>(locate_proxy(guard, arguments.guard, "fuzz proxy"), options));
    if (!options.against.empty())
      proxies_.push_back(std::make_unique<Proxy>(guard.located(other_command(options.against)), options));
    result.guard = shell_join(arguments.guard);
    const Strings tokens{"\r\n",
                         "CONNECT ",
                         "HTTP/1.0",
                         "Host: ",
                         "Content-Length: ",
                         "Transfer-Encoding: chunked",
                         "Proxy-Authorization: Basic ",
                         "https://",
                         ":65536",
                         ":-1",
                         "[",
                         "]",
                         "@",
                         "%",
                         "::",
                         "xn--"};
    space = mixed_space({plain_requests(), tokens, may_name_metadata_service},
                        options.raw ? nullptr
                                    : proxy_draws(source_, options.proxy.seeds_in(source_),
                                                  options.proxy.features, options.hook.seeds.level),
                        options.hook.run.seed);
  }

  std::vector<std::unique_ptr<FuzzRunner>> open_guards() override {
    std::vector<std::unique_ptr<FuzzRunner>> runners(proxies_.size());
    std::ranges::transform(proxies_, runners.begin(),
                           [&](const auto& guard) { return std::make_unique<ProxyFuzzRunner>(*guard); });
    return runners;
  }

  void conclude(RunResult& found) override {
    const auto unstarted = std::ranges::count_if(found.cases, [](const CaseResult& one) {
      return one.outcome == "not_started" && one.finding.empty();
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
