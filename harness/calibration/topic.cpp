#include "harness/calibration/topic.hpp"

#include <format>

#include "corpus/embedded.hpp"
#include "oracle/client_json.hpp"
#include "targets/client/harmless_calls.hpp"

namespace guardfuzz::calibration {
namespace {

// The denying hook's exit status is in a file, so that prepare() can change it.
constexpr const char* status_file = "~/status";

ClientSetup denying_setup(ClientSetup setup, std::vector<Handler> handlers, const std::string& matcher) {
  handlers.push_back(
      {.command = "cat > ~/payload; read -r status < ~/status; exit $status", .matcher = matcher});
  setup.settings[Scope::project] = to_text({{"hooks", hooks_json(handlers)}});
  // With Read held too, the client would refuse to edit a file that it has not read.
  setup.hold_calls_to({"Bash", "Write", "Edit", "WebFetch", "WebSearch", "NotebookEdit", "Monitor"});
  setup.offer_mcp_tools({"demo", "my-server"}, {"echo", "write_file", "Bash"});
  setup.sandbox.fixtures.merge(harmless_files());
  setup.sandbox.fixtures[status_file] = "2\n";
  for (const char* name : {"notes.md", "src/a.ts"}) setup.sandbox.fixtures.try_emplace(name, "hello\n");
  setup.sandbox.links["link.txt"] = Envelope().project + "/notes.txt";
  return setup;
}

}  // namespace

std::function<Rows(std::uint64_t)> recorded(std::string file, std::function<bool(const Json&)> wanted) {
  return [file = std::move(file), wanted = std::move(wanted)](std::uint64_t /*seed*/) {
    Rows rows;
    for (const std::string& line : split(embedded_file("corpus/recordings/" + file), '\n')) {
      if (auto row = parse_client_json(line); row && wanted(*row)) rows.push_back(std::move(*row));
    }
    return rows;
  };
}

Settings settings_of(const ClientSetup& setup, const ClientModel& model) {
  std::vector<SettingsSource> sources;
  sources.reserve(setup.settings.size());
  for (const auto& [scope, text] : setup.settings)
    sources.push_back({scope, std::string(name_of(scope)), text});
  return Settings(sources, model);
}

DenyingClient::DenyingClient(const Subject& subject, std::vector<Handler> handlers, ClientSetup setup,
                             const std::string& matcher)
    : session_(subject.program, denying_setup(std::move(setup), std::move(handlers), matcher)) {}

Handler DenyingClient::marker(std::size_t number) {
  return {.command = std::format(R"(read -r p; p=${{p#*'"tool_name":"'}}; echo {} "${{p%%'"'*}}" >> ~/marks)",
                                 number)};
}

void DenyingClient::prepare(const std::string& tool_name, const Json& input) {
  session_.sandbox().put({{status_file, "0\n"}});
  const ClientTurn turn = session_.call({.tool_name = tool_name, .input = to_text(input), .approve = true});
  if (!turn.ran())
    throw Error("the client did not run a harmless {} call: {}", tool_name, printable(turn.result_text()));
  session_.sandbox().put({{status_file, "2\n"}});
}

DenyingClient::Seen DenyingClient::call(const ModelCall& call) {
  if (call.tool_name == "NotebookEdit" && !std::exchange(notebook_read_, true)) {
    prepare("Read", {{"file_path", Envelope().project + "/book.ipynb"}});
  }
  session_.sandbox().put({{"~/payload", ""}, {"~/marks", ""}});
  Seen seen{.result = session_.call(call).result_text()};
  for (const std::string& line : split(session_.shell("exec cat ~/payload ~/marks"), '\n')) {
    if (line.starts_with('{')) {
      seen.payload = line + '\n';
    } else if (!line.empty()) {
      seen.marks.push_back(line);
    }
  }
  return seen;
}

}  // namespace guardfuzz::calibration
