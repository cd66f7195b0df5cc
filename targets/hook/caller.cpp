#include "targets/hook/caller.hpp"

#include <sys/socket.h>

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

HookAnswer HookCaller::ask_command(const Handler& handler, const HookCall& call) {
  const auto paths = handler.path_variables(call.envelope);
  auto launch = sandbox_.launch(handler.argv(paths));
  launch.directory = call.envelope.cwd;
  for (const auto& variables :
       {hook_environment(call.envelope), setup_.variables_for(call.seed_id, home()), paths}) {
    for (const auto& [name, value] : variables) launch.environment[name] = value;
  }
  if (const auto data = paths.find("CLAUDE_PLUGIN_DATA"); data != paths.end())
    sandbox_.put({{data->second + "/", ""}});
  const auto payload = payload_text(call.call, call.envelope);
  const Exchange exchange{payload, limit_of(handler), call.input_delay};
  const auto seen = launcher_ ? launcher_->run(launch, exchange) : sandbox_.run(launch, exchange);

  auto answer = read_answer(handler, seen, call.call.tool_name, setup_.timeout);
  if (seen.ending == Observation::Ending::not_started)
    std::get<ProcessEvidence>(answer.evidence).program = launch.argv[0];
  return answer;
}

HookAnswer HookCaller::ask_server(const Handler& handler, const HookCall& call) {
  if (!setup_.server.empty() && (!server_ || server_->has_ended())) {
    server_.reset();
    sandbox_.reset();
    server_ = start_hook_server(sandbox_, setup_);
  }
  const auto start = std::chrono::steady_clock::now();
  const auto body = payload_body(call.call, call.envelope);
  const auto seen = post_to_hook(handler.url, handler.request_headers(setup_.guard.environment),
                                 {body, limit_of(handler)}, make_socket_);

  auto answer = read_answer(handler, seen, call.call.tool_name, setup_.timeout);
  answer.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  // The next case gets a server that is neither stuck nor half dead.
  if (seen.ending != HttpObservation::Ending::answered) server_.reset();
  return answer;
}

}  // namespace guardfuzz
