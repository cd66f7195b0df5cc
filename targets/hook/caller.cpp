#include "targets/hook/caller.hpp"
#include <format>

#include "targets/process/diagnosis.hpp"

#include <sys/socket.h>

namespace guardfuzz {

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
  return handler.type == "http" ? ask_server(handler, call) : ask_command(handler, call);
}

Seconds HookCaller::limit_of(const Handler& handler) const {
  return Seconds(std::min(handler.timeout, setup_.timeout));
}

void HookCaller::note_timeout(const Handler& handler, HookAnswer& answer) const {
  if (handler.async) return;
  if (handler.timeout > setup_.timeout) {
    // What the client would make of it is unknown, as it would have waited longer.
    answer.reply = {Outcome::no_opinion};
    answer.stall = Fault{"slow", "",
                         std::format("The hook gave no answer in {} s; Claude Code waits {} s for it.",
                                     setup_.timeout, handler.timeout)};
  } else if (!stops_call(answer.reply.outcome)) {
    answer.stall =
        Fault{"timeout", "",
              std::format("The hook outlasts its timeout of {} s, so the call goes ahead.", handler.timeout)};
  }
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

  HookAnswer answer{.reply = decode_reply(handler, seen, call.call.tool_name),
                    .evidence = process_evidence(seen),
                    .seconds = seen.seconds};
  if (seen.ending == Observation::Ending::not_started) answer.evidence["program"] = launch.argv[0];
  if (seen.ending == Observation::Ending::timed_out) {
    note_timeout(handler, answer);
  } else if (seen.ending == Observation::Ending::flooded) {
    answer.stall = Fault{"flood", "", "The hook writes without end, and was stopped after 256 MiB."};
  } else if (!stops_call(answer.reply.outcome)) {
    answer.ignored = diagnose(handler, seen);
  }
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

  HookAnswer answer{.reply = decode_reply(handler, seen, call.call.tool_name),
                    .seconds = Seconds(std::chrono::steady_clock::now() - start).count()};
  if (seen.ending == HttpObservation::Ending::answered) {
    answer.evidence = {{"status", seen.status}, {"body", excerpt(seen.body)}};
    if (!stops_call(answer.reply.outcome)) answer.ignored = diagnose(handler, seen);
    return answer;
  }
  answer.evidence = {{"no_answer", handler.url}};
  if (seen.ending == HttpObservation::Ending::timed_out) {
    answer.evidence["timed_out"] = true;
    note_timeout(handler, answer);
  }
  // The next case gets a server that is neither stuck nor half dead.
  server_.reset();
  return answer;
}

}  // namespace guardfuzz
