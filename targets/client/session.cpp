#include "targets/client/session.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <format>

#include "oracle/client_json.hpp"
#include "oracle/encoding.hpp"
#include "targets/process/interrupt.hpp"
#include "targets/sandbox/installation.hpp"
#include "targets/sandbox/layout.hpp"

namespace guardfuzz {
namespace {
namespace client_session {

using Clock = std::chrono::steady_clock;

constexpr const char* flag_file = "/etc/guardfuzz-settings.json";

// What a read-only client may write to: its configuration, its temporary files, and the way back for hooks.
constexpr const char* configuration_folder = "/tmp/claude-config";
constexpr const char* temporary_folder = "/tmp/claude-1000";
constexpr const char* writable_root = "/tmp/.hooks-root";

// A second bubblewrap inside the sandbox, in which everything is mounted read-only.
Strings as_reader() {
  Strings words{bubblewrap_program(), "--die-with-parent", "--ro-bind", "/", "/", "--dev-bind", "/",
                writable_root};
  for (const auto* folder : {"/dev", "/proc", configuration_folder, temporary_folder})
    words.insert(words.end(), {"--dev-bind", folder, folder});
  words.insert(words.end(), {"--setenv", "CLAUDE_CONFIG_DIR", configuration_folder, "--"});
  return words;
}

SandboxSpec sandbox_for(const ClientProgram& program, const ClientSetup& setup) {
  SandboxSpec spec = setup.sandbox;
  if (!spec.isolated) throw Error("the client is run only in isolation; leave out --no-isolation");
  spec.exposed.append_range(program.files);
  if (setup.read_only) {
    if (is_hidden(bubblewrap_program()))
      std::ranges::copy(files_of_program(bubblewrap_program()), std::back_inserter(spec.exposed));
    for (const std::string folder : {configuration_folder, temporary_folder, writable_root})
      spec.fixtures[folder + "/"];
  }
  for (const auto& [scope, text] : setup.settings) {
    if (scope == Scope::user) spec.fixtures[fs::path("~") / shared_settings_path] = text;
    if (scope == Scope::project) spec.fixtures[shared_settings_path] = text;
    if (scope == Scope::local) spec.fixtures[local_settings_path] = text;
    if (scope == Scope::flag) spec.system_files[flag_file] = text;
    if (scope == Scope::managed)
      spec.system_files[fs::path(managed_settings_folder) / managed_settings_name] = text;
  }
  return spec;
}

Launch launch_for(const Sandbox& sandbox, const ClientProgram& program, const ClientSetup& setup) {
  Launch launch =
      sandbox.launch({program.path, "-p", "--input-format", "stream-json", "--output-format", "stream-json",
                      "--verbose", "--include-hook-events", "--strict-mcp-config", "--tools",
                      join(built_in_tools(), ","), "--permission-mode", setup.permission_mode});
  const auto add = [&](const Strings& words) { launch.argv.append_range(words); };
  if (setup.answers_prompts) add({"--permission-prompt-tool", "stdio"});
  if (setup.settings.contains(Scope::flag)) add({"--settings", flag_file});
  add(setup.arguments);
  if (setup.read_only) {
    const auto words = as_reader();
    launch.argv.insert(launch.argv.begin(), words.begin(), words.end());
  }
  launch.environment.insert(setup.environment.begin(), setup.environment.end());
  launch.environment["ANTHROPIC_API_KEY"] = "dummy";
  launch.environment["ANTHROPIC_BASE_URL"] = std::format("http://127.0.0.1:{}", MockApi::port);
  launch.environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1";
  if (!setup.directory.empty()) launch.directory = setup.directory;
  return launch;
}

// False once the stream is closed.
bool receive(int fd, std::string& text) {
  std::array<char, 65536> buffer{};
  const auto count = ::recv(fd, buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count > 0) text.append(buffer.data(), count);
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

}  // namespace client_session
}  // namespace

void ClientSetup::hold_calls_to(const Strings& tools) {
  settings[Scope::managed] = to_text({{"permissions", {{"ask", tools}}}});
}

void ClientSetup::offer_mcp_tools(const Strings& servers, const Strings& tools) {
  const auto url = std::format("http://127.0.0.1:{}/mcp/{}", MockApi::port, percent_encode(join(tools, " ")));
  Json configured;
  for (const auto& name : servers) configured[name] = {{"type", "http"}, {"url", url}};
  arguments.push_back("--mcp-config=" + to_text({{"mcpServers", configured}}));
}

Strings as_writer() {
  return {bubblewrap_program(), "--die-with-parent", "--dev-bind", client_session::writable_root, "/", "--"};
}

bool ClientTurn::ran() const { return !tool_result.is_null() && !member_is(tool_result, "is_error", true); }

std::string ClientTurn::result_text() const { return string_member(tool_result, "content"); }

ClientSession::ClientSession(const ClientProgram& program, const ClientSetup& setup)
    : sandbox_(client_session::sandbox_for(program, setup)),
      api_(sandbox_),
      process_(sandbox_.start(client_session::launch_for(sandbox_, program, setup))) {}

std::string ClientSession::shell(const std::string& command) {
  return observe(*sandbox_.start(sandbox_.launch({"/bin/sh", "-c", command})), {.timeout = Seconds(20)}).out;
}

// A client that has ended shows in next_event().
void ClientSession::send(const Json& message) {
  const std::string line = to_text(message) + '\n';
  ::send(process_->in.get(), line.data(), line.size(), MSG_NOSIGNAL);
}

Json ClientSession::next_event(client_session::Clock::time_point deadline) {
  for (std::size_t searched = 0;;) {
    if (const std::size_t end = unread_.find('\n', searched); end != std::string::npos) {
      Json event = parse_client_json(std::string_view(unread_).substr(0, end)).value_or(Json());
      unread_.erase(0, end + 1);
      return event;
    }
    searched = unread_.size();
    if (client_session::Clock::now() > deadline) throw Error("the client did not finish a call in time");
    std::array<pollfd, 3> watched{{{process_->out.get(), POLLIN, 0},
                                   {process_->err.get(), POLLIN, 0},
                                   {interrupt_descriptor(), POLLIN, 0}}};
    ::poll(watched.data(), watched.size(), 1000);
    throw_if_interrupted();
    if (watched[1].revents != 0 && !client_session::receive(process_->err.get(), errors_)) process_->err = {};
    if (watched[0].revents != 0 && !client_session::receive(process_->out.get(), unread_)) {
      throw ClientEnded("the client ended early: {}", printable(abbreviate(trim(errors_), 400)));
    }
  }
}

void ClientSession::answer_prompt(const Json& event, const ModelCall& call, ClientTurn& turn) {
  const Json request = event.value("request", Json::object());
  bool approved = false;
  if (member_is(request, "tool_name", "SandboxNetworkAccess")) {
    ++host_prompts_;
  } else if (member_is(request, "tool_use_id", turn.id)) {
    approved = call.approve;
    turn.prompt = request;
  }
  const Json answer =
      approved ? Json{{"behavior", "allow"}, {"updatedInput", request.value("input", Json::object())}}
               : Json{{"behavior", "deny"}, {"message", "refused by guardfuzz"}};
  send(
      {{"type", "control_response"},
       {"response",
        {{"subtype", "success"}, {"request_id", string_member(event, "request_id")}, {"response", answer}}}});
}

ClientTurn ClientSession::call(const ModelCall& call, Seconds limit) {
  const auto next_id = [this] { return std::format("toolu_{:024}", ++calls_); };
  ClientTurn turn{.id = next_id()};
  const bool delegated = !call.agent_type.empty();
  std::deque<MockApi::Step> steps = {{turn.id, call.tool_name, call.input, delegated}};
  if (delegated) {
    steps.push_front({next_id(), "Agent",
                      to_text({{"description", "Work"},
                               {"prompt", "Go on."},
                               {"subagent_type", call.agent_type},
                               {"run_in_background", false}})});
  }
  api_.play(std::move(steps));
  send({{"type", "user"}, {"message", {{"role", "user"}, {"content", "Go on."}}}});

  const auto deadline =
      client_session::Clock::now() + std::chrono::duration_cast<client_session::Clock::duration>(limit);
  for (;;) {
    const Json event = next_event(deadline);
    const std::string type = string_member(event, "type");
    if (type == "control_request") answer_prompt(event, call, turn);
    turn.hook_started |= string_member(event, "subtype").starts_with("hook_");
    if (member_is(event, "subtype", "hook_response")) turn.hook_events.push_back(event);
    if (type == "user") {
      for (const Json& block : event.value("/message/content"_json_pointer, Json::array())) {
        if (member_is(block, "tool_use_id", turn.id)) turn.tool_result = block;
      }
    }
    if (type != "result") continue;
    if (api_.requests() == 0) {
      if (!member_is(event, "is_error", true)) continue;
      throw ClientEnded("the client did not ask the mock API: {}",
                        printable(abbreviate(to_text(event), 400)));
    }
    turn.deferred = member_is(event, "stop_reason", "tool_deferred");
    turn.turn_ended = api_.requests() < 2;
    return turn;
  }
}

}  // namespace guardfuzz
