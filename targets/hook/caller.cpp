#include "targets/hook/caller.hpp"

#include <sys/socket.h>

#include "oracle/portability.hpp"

namespace guardfuzz {
namespace {

// All of an answer that may hold the hook's own words.
std::vector<std::string*> texts_in(HookAnswer& answer) {
  std::vector texts{&answer.reply.reason};
  if (answer.ignored) texts.push_back(&answer.ignored->reason);
  if (auto* process = std::get_if<ProcessEvidence>(&answer.evidence))
    texts.insert(texts.end(), {&process->seen.out, &process->seen.err});
  if (auto* http = std::get_if<HttpEvidence>(&answer.evidence)) texts.push_back(&http->seen.body);
  return texts;
}

}  // namespace

HookCaller::HookCaller(const HookSetup& setup, const LauncherMaker& make_launcher)
    : setup_(setup),
      sandbox_(setup.guard.sandbox),
      launcher_(make_launcher ? make_launcher(sandbox_) : nullptr) {
  make_socket_ = [this](int family) {
    return setup_.server.empty() ? Descriptor(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0))
                                 : sandbox_.open_socket(family, SOCK_STREAM);
  };
}

HookAnswer HookCaller::ask(const Handler& handler, const HookCall& call) {
  auto answer = handler.type == "http" ? ask_server(handler, call) : ask_command(handler, call);
  for (auto* text : texts_in(answer)) *text = setup_.mask.masked(std::move(*text));
  return answer;
}

Seconds HookCaller::limit_of(const Handler& handler) const {
  return Seconds(std::min(handler.timeout, setup_.timeout));
}

Observation HookCaller::run(const Handler& handler, const HookCall& call) {
  const auto start = handler.protocol->launch(handler, call.envelope);
  auto launch = sandbox_.launch(start.argv);
  launch.directory = start.directory;
  launch.streams = handler.protocol->traits.streams;
  for (const auto& variables :
       {start.environment, setup_.variables_for(call.seed_id, home()), start.overrides}) {
    for (const auto& [name, value] : variables) launch.environment[name] = value;
  }
  if (const auto data = start.overrides.find("CLAUDE_PLUGIN_DATA"); data != start.overrides.end())
    sandbox_.put({{data->second + "/", ""}});
  const auto payload =
      call.payload.empty() ? handler.protocol->payload(action_of(call.call), call.envelope) : call.payload;
  const Exchange exchange{payload, limit_of(handler), call.input_delay};
  return launcher_ ? launcher_->run(launch, exchange) : sandbox_.run(launch, exchange);
}

HookAnswer HookCaller::ask_command(const Handler& handler, const HookCall& call) {
  const auto seen = run(handler, call);
  auto answer = read_answer(handler, seen, call.call, call.envelope, setup_.timeout);
  if (seen.ending == Observation::Ending::not_started)
    std::get<ProcessEvidence>(answer.evidence).program =
        handler.protocol->launch(handler, call.envelope).argv[0];
  if (answer.ignored) make_portable(*answer.ignored, handler, setup_.agents);
  return answer;
}

HookAnswer HookCaller::ask_server(const Handler& handler, const HookCall& call) {
  if (!setup_.server.empty() && (!server_ || server_->has_ended())) {
    server_.reset();
    sandbox_.reset();
    server_ = start_hook_server(sandbox_, setup_);
  }
  const auto start = std::chrono::steady_clock::now();
  const std::string body(trim(handler.protocol->payload(action_of(call.call), call.envelope)));
  const auto seen = post_to_hook(handler.url, handler.request_headers(setup_.guard.environment),
                                 {body, limit_of(handler)}, make_socket_);

  auto answer = read_answer(handler, seen, call.call, call.envelope, setup_.timeout);
  answer.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  // The next case gets a server that is neither stuck nor half dead.
  if (seen.ending != HttpObservation::Ending::answered) server_.reset();
  return answer;
}

}  // namespace guardfuzz
