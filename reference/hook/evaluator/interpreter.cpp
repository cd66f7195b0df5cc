#include "reference/hook/evaluator/interpreter.hpp"

#include <fnmatch.h>

#include "reference/hook/evaluator/arithmetic.hpp"

namespace guardfuzz::reference_hook {
namespace {

using shell::Command;
using shell::Pipeline;
using Scope = Machine::Scope;

constexpr int depth_limit = 200;
constexpr std::size_t cost_of_command = 512;
// A loop that consumes no input is followed this far, which is enough for one pass to feed the next.
constexpr int idle_rounds = 3;

Status opposite(Status status) {
  if (status == Status::unknown) return status;
  return status == Status::success ? Status::failure : Status::success;
}

}  // namespace

void evaluate(std::string_view script, Machine& machine, const Watcher& watcher) {
  Interpreter(machine, watcher).run_at_terminal(script);
}

void Interpreter::run_at_terminal(std::string_view script) {
  run_text(script);
  for (const auto& action : std::exchange(traps_, {})) run_text(action);
  watcher_({.input = terminal_});
}

Status Interpreter::run_text(std::string_view text) {
  machine_.spend(text.size() * 64);
  auto parsed = shell::parse(text);
  if (parsed.error && parsed.error->too_deep) throw TooComplex{};
  return run(scripts_.emplace_back(std::move(parsed.script)));
}

Status Interpreter::deeper(const Action& action) {
  machine_.spend(cost_of_command);
  if (++depth_ > depth_limit) throw TooComplex{};
  const auto status = action();
  --depth_;
  return status;
}

Status Interpreter::within(Scope scope, const Action& action) {
  machine_.enter(scope);
  const auto status = action();
  machine_.leave();
  return status;
}

// A branch that is known not to run is still judged, but changes nothing for what follows.
void Interpreter::run_untaken(const Action& action) {
  capture([&] { return feed("", [&] { return within(Scope::subshell, action); }); });
}

Status Interpreter::run(const shell::Script& script) {
  auto status = Status::success;
  for (const auto& pipeline : script) {
    const bool always = pipeline.condition == Pipeline::Condition::always;
    const auto needed =
        pipeline.condition == Pipeline::Condition::after_success ? Status::success : Status::failure;
    if (always || status == needed) {
      status = run(pipeline);
    } else if (status == Status::unknown) {
      run(pipeline);
    } else {
      run_untaken([&] { return run(pipeline); });
    }
  }
  return status;
}

Status Interpreter::run(const Pipeline& pipeline) {
  const auto& commands = pipeline.commands;
  auto status = Status::success;
  if (commands.size() == 1 && !pipeline.background) {
    status = run(commands.front());
  } else {
    std::string piped;
    for (const auto& command : commands) {
      const Action stage = [&] { return within(Scope::subshell, [&] { return run(command); }); };
      piped = capture([&] { return status = &command == commands.data() ? stage() : feed(piped, stage); });
    }
    print(piped);
  }
  return pipeline.negated ? opposite(status) : status;
}

Status Interpreter::run(const Command& command) {
  return deeper([&] {
    if (command.kind == Command::Kind::simple) return run_simple(command);
    return redirect(command, [&] { return run_compound(command); });
  });
}

Status Interpreter::run_compound(const Command& command) {
  switch (command.kind) {
    case Command::Kind::group:
      return run(command.bodies.front());
    case Command::Kind::subshell:
      return within(Scope::subshell, [&] { return run(command.bodies.front()); });
    case Command::Kind::branch:
      return run_branch(command);
    case Command::Kind::while_loop:
    case Command::Kind::until_loop:
      run_while(command);
      break;
    case Command::Kind::for_loop:
      run_for(command);
      break;
    case Command::Kind::choice:
      run_choice(command);
      break;
    case Command::Kind::function:
      machine_.modify(command.name + "()").function = &command.bodies.front();
      return Status::success;
    default:
      for (const auto& word : command.words) expand_unsplit(word);
  }
  return Status::unknown;
}

Status Interpreter::run_simple(const Command& command) {
  const auto first = command.words.empty() ? "" : shell::literal_value(command.words.front()).value_or("");
  if (is_among(first, "declare typeset local export readonly")) {
    return redirect(command, [&] {
      declare(first, command.words);
      return Status::success;
    });
  }
  const auto words = expand(command.words);
  if (words.empty()) {
    for (const auto& word : command.assignments) assign(*shell::as_assignment(word));
    return redirect(command, [&] {
      if (command.assignments.empty() && !command.redirections.empty()) print(unread_input());  // $(<file)
      return Status::unknown;
    });
  }
  const auto status = redirect(command, [&] {
    if (command.assignments.empty()) return call(words);
    return within(Scope::call, [&] {
      for (const auto& word : command.assignments) {
        const auto assignment = *shell::as_assignment(word);
        auto text = assignment.appends ? machine_.value(assignment.name).value_or("") : "";
        text += expand_unsplit(assignment.value);
        machine_.declare_local(assignment.name) = {.elements = {{0, text}}, .exported = true};
      }
      return call(words);
    });
  });
  machine_.set("_", words.back());
  return status;
}

Status Interpreter::run_branch(const Command& command) {
  bool settled = false;
  for (std::size_t at = 0; at < command.bodies.size(); at += 2) {
    const bool is_else = at + 1 == command.bodies.size();
    if (settled && !is_else) run_untaken([&] { return run(command.bodies[at]); });
    const auto condition = settled ? Status::failure : is_else ? Status::success : run(command.bodies[at]);
    const auto& body = command.bodies[is_else ? at : at + 1];
    if (condition == Status::failure) {
      run_untaken([&] { return run(body); });
    } else {
      run(body);
    }
    settled |= condition == Status::success;
  }
  return Status::unknown;
}

void Interpreter::run_while(const Command& command) {
  const auto stop = command.kind == Command::Kind::while_loop ? Status::failure : Status::success;
  const auto& body = command.bodies.back();
  for (int round = 0, idle = 0; idle < idle_rounds; ++round) {
    const auto unread = unread_input().size();
    if (run(command.bodies.front()) == stop) {
      if (round == 0) run_untaken([&] { return run(body); });
      return;
    }
    // Only the first idle pass prints, since most such loops end with a break.
    if (unread_input().size() == unread && ++idle > 1) {
      capture([&] { return run(body); });
    } else {
      run(body);
    }
  }
}

void Interpreter::run_for(const Command& command) {
  const auto& body = command.bodies.front();
  if (command.name.empty()) {
    auto clauses = split(expand_unsplit(command.words.front().parts.front().operands.front()), ';');
    clauses.resize(3);
    calculate(clauses[0], machine_);
    int round = 0;
    do {
      run(body);
      calculate(clauses[2], machine_);
    } while (++round < longest_sequence && calculate(clauses[1], machine_) != 0);
    return;
  }
  const auto values = expand(command.words);
  if (values.empty()) run_untaken([&] { return run(body); });
  for (const auto& text : values) {
    machine_.set(command.name, text);
    run(body);
  }
}

void Interpreter::run_choice(const Command& command) {
  const auto subject = expand_unsplit(command.words.front());
  const bool known = !subject.contains(unknown_mark);
  bool settled = false;
  for (std::size_t at = 0; at < command.bodies.size(); ++at) {
    bool matches = false;
    for (const auto& word : command.patterns[at]) {
      const auto pattern = expand_pattern(word);
      machine_.spend(subject.size() * pattern.size());
      matches |= fnmatch(pattern.c_str(), subject.c_str(), 0) == 0;
    }
    if (!known || (matches && !settled)) {
      run(command.bodies[at]);
    } else {
      run_untaken([&] { return run(command.bodies[at]); });
    }
    settled |= matches;
  }
}

}  // namespace guardfuzz::reference_hook
