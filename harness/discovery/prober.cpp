#include "harness/discovery/prober.hpp"

#include <algorithm>

#include "harness/engine/workers.hpp"
#include "oracle/protocol.hpp"
#include "targets/process/interrupt.hpp"
#include "targets/warm/warm_launcher.hpp"

namespace guardfuzz::discovery {
namespace {

constexpr int most_stalls = 3;

class PatchingLauncher final : public HookLauncher {
 public:
  PatchingLauncher(std::unique_ptr<HookLauncher> inner, const Json& patch)
      : inner_(std::move(inner)), patch_(patch) {}

  Observation run(const Launch& launch, const Exchange& exchange) override {
    if (patch_.is_null()) return inner_->run(launch, exchange);
    auto payload = Json::parse(exchange.input);
    payload.merge_patch(patch_);
    const auto text = to_text(payload) + "\n";
    return inner_->run(launch, {text, exchange.timeout});
  }

 private:
  std::unique_ptr<HookLauncher> inner_;
  const Json& patch_;
};

}  // namespace

struct Prober::Worker {
  Worker(const HookSetup& setup, const LauncherMaker& make_launcher)
      : caller(setup, [&](Sandbox& sandbox) {
          return std::make_unique<PatchingLauncher>(
              make_launcher ? make_launcher(sandbox) : std::make_unique<WarmLauncher>(sandbox), patch);
        }) {}

  Json patch;
  HookCaller caller;
};

Prober::Prober(const HookSetup& setup, std::size_t jobs, LauncherMaker make_launcher)
    : setup_(setup), make_launcher_(std::move(make_launcher)), workers_(jobs) {}

Prober::~Prober() = default;

bool Prober::gave_up() const { return stalls_ >= most_stalls; }

std::vector<Answer> Prober::ask(const std::vector<Action>& calls) {
  return ask(mapped(calls, [](const Action& call) { return Question{call}; }));
}

std::vector<Answer> Prober::ask(const std::vector<Question>& questions) {
  std::vector<Answer> answers(questions.size());
  parallel_for(workers_.size(), questions.size(), [&](std::size_t job, std::size_t index) {
    throw_if_interrupted();
    if (gave_up()) return;
    if (!workers_[job]) workers_[job] = std::make_unique<Worker>(setup_, make_launcher_);
    answers[index] = ask_one(*workers_[job], questions[index]);
  });
  return answers;
}

Answer Prober::ask_one(Worker& worker, const Question& question) {
  auto envelope = envelope_in({}, worker.caller.home());
  envelope.client = setup_.client;
  const auto sent = as_sent(tool_call_of(question.call), envelope.home, envelope.cwd).call;
  if (!sent || !is_offered(sent->tool_name, setup_.client)) return {};
  auto firings =
      question.unrouted ? std::vector<Firing>() : firing_handlers(setup_.handlers, *sent, envelope);
  for (const auto& handler : setup_.handlers) {
    if (question.unrouted && !handler.protocol->accepts(handler.matcher, sent->tool_name))
      firings.push_back({handler, *sent});
  }
  worker.patch = question.patch;
  Answer answer;
  for (const auto& [handler, shown] : firings) {
    if (!is_runnable(handler) || !handler.protocol->encode(action_of(shown), envelope)) continue;
    const auto heard = worker.caller.ask(handler, {shown, envelope});
    if (heard.stall) ++stalls_;
    if (heard.stall || (!stops_call(heard.reply.outcome) && !heard.ignored)) continue;
    const auto* process = process_of(heard.evidence);
    answer.stopped = true;
    answer.reason +=
        std::format("{} {}\n", name_of(heard.reply.outcome),
                    heard.ignored && process != nullptr ? process->out + process->err : heard.reply.reason);
  }
  return answer;
}

}  // namespace guardfuzz::discovery
