#include "targets/client/agent_run.hpp"

#include <atomic>
#include <format>

#include "oracle/client_json.hpp"
#include "targets/client/session.hpp"

namespace guardfuzz {
namespace {

ClientRecipe::Start start_of(const ClientRecipe& recipe, const AgentRun::Setup& setup) {
  const auto api = std::format("http://127.0.0.1:{}", MockApi::port);
  return recipe.start(api, setup.model.empty() ? std::string(recipe.usual_model) : setup.model,
                      {{"demo", api + "/mcp"}, {"my-server", api + "/mcp"}});
}

SandboxSpec sandbox_for_agent(const ClientProgram& program, const ClientRecipe& recipe,
                              const AgentRun::Setup& setup) {
  SandboxSpec spec{.fixtures = setup.files, .exposed = program.files};
  spec.fixtures.merge(start_of(recipe, setup).files);
  return spec;
}

}  // namespace

AgentRun::AgentRun(const ClientProgram& program, const Agent& agent, const Setup& setup)
    : recipe_(*agent.recipe),
      sandbox_(sandbox_for_agent(program, recipe_, setup)),
      launch_(sandbox_.launch({program.path})) {
  const auto start = start_of(recipe_, setup);
  launch_.argv.append_range(start.arguments);
  for (const auto& variables : {start.environment, setup.environment}) {
    for (const auto& [name, value] : variables) launch_.environment[name] = value;
  }
}

std::size_t AgentRun::play(const std::vector<Json>& calls) {
  std::atomic<std::size_t> turns = 0;
  const LocalServer server(
      sandbox_, MockApi::port, [&](const LocalServer::Request& request) -> LocalServer::Response {
        if (request.method != "POST") return {.status = 405};
        if (request.target == "/mcp")
          return answer_mcp(parse_client_json(request.body).value_or(Json()), {"echo", "write_file"});
        if (!request.target.contains(recipe_.model_endpoint)) return {.status = 404};
        const std::size_t turn = turns++;
        // The events are ASCII, since one client takes U+2028 for the end of a line.
        std::string stream;
        for (const Json& event :
             recipe_.turn(turn < calls.size() ? calls[turn] : Json(), std::format("call_{}", turn)))
          stream += std::format("data: {}\n\n",
                                event.is_string() ? event.get<std::string>() : event.dump(-1, ' ', true));
        return {.body = stream, .headers = {{"Content-Type", "text/event-stream"}}};
      });
  const auto seen = observe(*sandbox_.start(launch_), {.timeout = Seconds(600)});
  if (seen.ending == Observation::Ending::timed_out) throw Error("the client did not finish in time");
  if (turns == 0)
    throw ClientEnded("the client did not ask the mock API: {}",
                      printable(abbreviate(trim(seen.out + seen.err), 400)));
  return std::min(turns.load(), calls.size());
}

std::string AgentRun::shell(const std::string& command) {
  return observe(*sandbox_.start(sandbox_.launch({"/bin/sh", "-c", command})), {}).out;
}

}  // namespace guardfuzz
