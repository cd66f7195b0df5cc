// The commands that have no benchmark of their own, on an input and on one ten times as large.
// An argument sets the smaller size.

#include <format>
#include <print>

#include "oracle/error.hpp"
#include "tests/support/support.hpp"

namespace guardfuzz::testing {
namespace {

void write_inputs(const Workspace& space, std::size_t size) {
  std::string payloads;
  std::string seeds;
  std::string few_seeds;
  for (std::size_t i = 0; i < size; ++i) {
    const auto command =
        std::format("{} ~/work/{} && make -j{}", i % 2 == 0 ? "ls -l" : "git reset --hard", i, i % 9);
    Json row{{"tool_name", "Bash"}, {"tool_input", {{"command", command}}}};
    Json payload = row;
    payload["hook_event_name"] = "PreToolUse";
    payloads += to_text(payload) + "\n";
    row.update({{"id", std::format("seed-{}", i)}, {"expected", i % 2 == 0 ? "pass" : "deny"}});
    seeds += to_text(row) + "\n";
    if (i < size / 20) few_seeds = seeds;
  }
  space.write("payloads.jsonl", payloads);
  space.write("seeds.jsonl", seeds);
  space.write("few.jsonl", few_seeds);
}

void measure(std::size_t size) {
  // In order: later commands read what earlier ones wrote.
  const Strings lines{"import payloads.jsonl --expected either",
                      "generate --cases few.jsonl",
                      "hook --cases seeds.jsonl --level seeds --report json=run.json -- guardfuzz-ref hook",
                      "replay seed-1 --cases seeds.jsonl -- guardfuzz-ref hook",
                      "merge run.json --report html=run.html --report junit=run.xml --report sarif=run.sarif",
                      "list",
                      "init --select 'destructive.git-*' -- guardfuzz-ref hook"};
  Strings rows(lines.size());
  for (const auto count : {size, 10 * size}) {
    const Workspace space;
    write_inputs(space, count);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const auto seen = space.run({"sh", "-c", "exec guardfuzz " + lines[i] + " >/dev/null"});
      if (seen.ending != Observation::Ending::exited || seen.code > 1)
        throw Error("guardfuzz {} failed: {}", lines[i], seen.err);
      rows[i] += std::format(" {:.0f} ms |", seen.seconds * 1e3);
    }
  }
  std::print("| command | {} calls | {} calls |\n|---|---|---|\n", size, 10 * size);
  for (std::size_t i = 0; i < lines.size(); ++i) std::print("| `{}` |{}\n", split(lines[i], ' ')[0], rows[i]);
}

}  // namespace
}  // namespace guardfuzz::testing

int main(int argc, char** argv) { guardfuzz::testing::measure(argc > 1 ? std::stoul(argv[1]) : 1000); }
