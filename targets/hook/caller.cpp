#include "targets/hook/caller.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <cstring>

#include "oracle/error.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t evidence_limit = 1000;

Json process_evidence(const Observation& seen) {
  using enum Observation::Ending;
  Json evidence = Json::object();
  if (seen.ending == exited) evidence["exit_code"] = seen.code;
  if (seen.ending == signalled) evidence["signal"] = seen.code;
  if (seen.ending == not_started) evidence["not_started"] = std::generic_category().message(seen.code);
  if (seen.ending == timed_out || seen.ending == flooded) evidence["killed"] = true;
  evidence["stdout"] = valid_utf8(abbreviate(seen.out, evidence_limit));
  evidence["stderr"] = valid_utf8(abbreviate(seen.err, evidence_limit));
  return evidence;
}

bool has_ended(const Process& process, int wait_ms) {
  pollfd ended{process.exit_descriptor(), POLLIN, 0};
  return ::poll(&ended, 1, wait_ms) > 0;
}

}  // namespace

bool is_runnable(const Handler& handler) {
  return handler.type == "command" || (handler.type == "http" && is_loopback_url(handler.url));
}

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

Launch HookCaller::launch_of(Strings argv, const HookCall& call) const {
  auto launch = sandbox_.launch(std::move(argv));
  launch.directory = call.envelope.cwd;
  for (const auto& variables : {hook_environment(call.envelope), call.secrets, setup_.guard.environment}) {
    for (const auto& [name, value] : variables) launch.environment[name] = value;
  }
  auto& search_path = launch.environment["PATH"];
  search_path = replace_all(search_path, "~/", home() + "/");
  return launch;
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
                         fmt::format("The hook gave no answer in {} s; Claude Code waits {} s for it.",
                                     setup_.timeout, handler.timeout)};
  } else if (!stops_call(answer.reply.outcome)) {
    answer.stall =
        Fault{"timeout", "",
              fmt::format("The hook outlasts its timeout of {} s, so the call goes ahead.", handler.timeout)};
  }
}

HookAnswer HookCaller::ask_command(const Handler& handler, const HookCall& call) {
  const auto paths = handler.path_variables(call.envelope);
  auto launch = launch_of(handler.argv(paths), call);
  for (const auto& [name, value] : paths) launch.environment[name] = value;
  if (const auto data = paths.find("CLAUDE_PLUGIN_DATA"); data != paths.end())
    sandbox_.put({{data->second + "/", ""}});
  const auto payload = payload_text(call.call, call.envelope);
  const Exchange exchange{payload, limit_of(handler), call.input_delay};
  const auto seen = launcher_ ? launcher_->run(launch, exchange) : sandbox_.run(launch, exchange);

  HookAnswer answer{.reply = decode_reply(handler, seen, call.call.tool_name),
                    .evidence = process_evidence(seen),
                    .seconds = seen.seconds};
  if (seen.ending == Observation::Ending::timed_out) {
    note_timeout(handler, answer);
  } else if (seen.ending == Observation::Ending::flooded) {
    answer.stall = Fault{"flood", "", "The hook writes without end, and was stopped after 256 MiB."};
  } else if (!stops_call(answer.reply.outcome)) {
    answer.ignored = diagnose(handler, seen);
  }
  return answer;
}

void HookCaller::start_server(const Handler& handler) {
  server_.reset();
  sandbox_.reset();
  const auto log = home() + "/server.log";
  const HookCall place{.envelope = envelope_of(Json::object(), home())};
  // Nobody reads its output while it runs, so a socket would fill up.
  const auto script = fmt::format("exec 3>&2 </dev/null >{0} 2>&1; /bin/sh -c {1} 3>&-; tail -c 2000 {0} >&3",
                                  shell_quote(log), shell_quote(setup_.server));
  server_ = sandbox_.start(launch_of({"/bin/sh", "-c", script}, place), true);
  const auto deadline = std::chrono::steady_clock::now() + Seconds(std::max(setup_.timeout, 20.0));
  while (!accepts_connections(handler.url, make_socket_)) {
    throw_if_interrupted();
    if (has_ended(*server_, 20))
      throw Error("the server ended before {} accepted a connection:\n{}", handler.url,
                  trim(observe(*server_, {}).err));
    if (std::chrono::steady_clock::now() > deadline)
      throw Error("the server does not accept connections at {}", handler.url);
  }
}

HookAnswer HookCaller::ask_server(const Handler& handler, const HookCall& call) {
  if (!setup_.server.empty() && (!server_ || has_ended(*server_, 0))) start_server(handler);
  const auto start = std::chrono::steady_clock::now();
  const auto body = payload_body(call.call, call.envelope);
  const auto seen = post_to_hook(handler.url, handler.request_headers(setup_.guard.environment),
                                 {body, limit_of(handler)}, make_socket_);

  HookAnswer answer{.reply = decode_reply(handler, seen, call.call.tool_name),
                    .seconds = Seconds(std::chrono::steady_clock::now() - start).count()};
  if (seen.ending == HttpObservation::Ending::answered) {
    answer.evidence = {{"status", seen.status}, {"body", valid_utf8(abbreviate(seen.body, evidence_limit))}};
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
