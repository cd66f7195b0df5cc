#include "harness/commands/commands.hpp"
#include "harness/output/publish.hpp"
#include "harness/proxy/options.hpp"
#include "harness/proxy/proxy_run.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

class ProxyCommand final : public TargetCommand {
 public:
  Options options() override {
    auto options = proxy_.options();
    options.append_range(
        Options{level_option(plan_.level, "runtime, which adds none"),

                switch_option("cold", "start the proxy afresh for every case, not only for every policy",
                              cold_, {Trait::whole_run})});
    options.append_range(plan_.run.options());
    options.append_range(guard_.options(false));
    options.append_range(output_.options());

    return options;
  }

  int run(const Arguments& arguments) override {
    const ProxySource source;
    choose_seeds(source);
    plan_.run.exceptions = output_.exceptions;
    ProxyTarget target(proxy_command(arguments), limits());
    return publish(run_proxy_plan(source, target, plan_, arguments), output_);
  }

  std::pair<Case, Verdict> replay(const std::string& case_id, const Arguments& arguments) override {
    const ProxySource source;
    const auto test_case = source.find(case_id);
    if (!test_case) throw Error("there is no proxy case '{}'", printable(case_id));
    ProxyLimits watchful = limits();
    watchful.watch_every_case = true;
    ProxyTarget target(proxy_command(arguments), watchful);
    const Verdict verdict = target.open()->run(*test_case);
    if (!verdict.fault) check_proxy_started(verdict);
    return {*test_case, verdict};
  }

  void generate(const std::function<void(const Case&)>& emit) override {
    const ProxySource source;
    choose_seeds(source);
    for (const ProxySeed* seed : plan_.seeds) emit(*source.build({seed->id}));
    for (const Recipe& recipe : source.variants(plan_.seeds, plan_.level, plan_.run.seed))
      emit(*source.build(recipe));
  }

 private:
  void choose_seeds(const ProxySource& source) {
    plan_.features = proxy_.features;
    plan_.seeds = proxy_.seeds_in(source);
  }

  [[nodiscard]] GuardCommand proxy_command(const Arguments& arguments) const {
    return locate_proxy(guard_, arguments.guard, "proxy");
  }

  [[nodiscard]] ProxyLimits limits() const {
    return {.answer = Seconds(plan_.run.timeout), .start = Seconds(proxy_.start_timeout), .cold = cold_};
  }

  ProxyPlan plan_;
  GuardOptions guard_;
  OutputOptions output_;
  ProxyOptions proxy_;

  bool cold_ = false;
};

}  // namespace

std::unique_ptr<TargetCommand> make_proxy_command() { return std::make_unique<ProxyCommand>(); }

}  // namespace guardfuzz
