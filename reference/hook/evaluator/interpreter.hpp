#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "oracle/shell/tree.hpp"
#include "reference/hook/evaluator/arguments.hpp"
#include "reference/hook/evaluator/evaluate.hpp"
#include "reference/hook/evaluator/fields.hpp"

namespace guardfuzz::reference_hook {

enum class Status { success, failure, unknown };

// The inside of evaluate().
class Interpreter {
 public:
  Interpreter(Machine& machine, const Watcher& watcher) : machine_(machine), watcher_(watcher) {}

  void run_at_terminal(std::string_view script);

 private:
  using Action = std::function<Status()>;

  struct Input {
    std::string text;
    std::size_t consumed = 0;
  };

  // interpreter.cpp: lists and compound commands
  Status run_text(std::string_view text);
  Status run(const shell::Script& script);
  Status run(const shell::Pipeline& pipeline);
  Status run(const shell::Command& command);
  Status run_compound(const shell::Command& command);
  Status run_simple(const shell::Command& command);
  Status run_branch(const shell::Command& command);
  void run_while(const shell::Command& command);
  void run_for(const shell::Command& command);
  void run_choice(const shell::Command& command);
  void run_untaken(const Action& action);
  Status within(Machine::Scope scope, const Action& action);
  Status deeper(const Action& action);

  // streams.cpp: input, output and redirections
  Status redirect(const shell::Command& command, const Action& action);
  std::string open_target(const shell::Redirection& redirection);
  std::string capture(const Action& action);
  Status feed(std::string text, const Action& action);
  void print(std::string_view text);
  [[nodiscard]] std::string_view unread_input() const;
  std::string read_path(const std::string& path);
  std::string read_paths(Words paths);
  void write_path(const std::string& path, const std::string& content, bool append);
  std::string new_pipe(std::string_view content);

  // expansion.cpp and parameters.cpp: words
  Strings expand(const shell::Word& word);
  Strings expand(const std::vector<shell::Word>& words);
  std::string expand_unsplit(const shell::Word& word);
  std::string expand_pattern(const shell::Word& word);
  void expand_into(Fields& fields, const shell::Word& word);
  void expand_part(Fields& fields, const shell::Part& part);
  std::string_view expand_tilde(Fields& fields, std::string_view text, bool is_whole_word);
  void expand_parameter(Fields& fields, const shell::Part& part);
  Strings parameter_values(const shell::Part& part, const std::string& name, bool whole_array);
  std::string edit_value(const shell::Part& part, const std::string& value);
  std::pair<std::size_t, std::size_t> slice_bounds(const shell::Part& part, std::size_t size);
  long long index_of(const std::string& name, const shell::Word& subscript);
  void assign(const shell::Assignment& assignment);

  // builtins.cpp
  Status call(Words words);
  Status call_function(const shell::Script& body, Words arguments);
  std::optional<Status> call_builtin(const std::string& name, Words arguments);
  void declare(const std::string& name, const std::vector<shell::Word>& words);
  void set_trap(const std::string& action);
  void set_arguments(Words arguments);
  void change_directory(const std::string& name, Words arguments);
  Status read_line(Words arguments);
  void read_lines(Words arguments);

  // launchers.cpp and programs.cpp
  Status call_program(Words words);
  std::optional<Status> launch(const std::string& name, Words arguments);
  Status launch_env(Words arguments);
  Status launch_shell(Words arguments);
  Status run_in_new_shell(std::string_view script, Words zero_and_arguments = {});
  void launch_xargs(Words arguments);
  void launch_find(Words arguments);
  void imitate(const std::string& name, Words arguments);
  void imitate_git(Words arguments);
  bool imitate_file_program(const std::string& name, Words arguments);
  void print_environment(Words names);

  Machine& machine_;
  const Watcher& watcher_;
  std::deque<shell::Script> scripts_;  // functions point into these
  std::shared_ptr<Input> input_ = std::make_shared<Input>();
  std::string terminal_;
  std::string* output_ = &terminal_;
  std::map<std::string, const shell::Script*> pipe_readers_;  // of >(...)
  std::multiset<const shell::Script*> running_functions_;
  std::set<std::string> running_aliases_;
  Strings traps_;
  std::size_t pipes_ = 0;
  int depth_ = 0;
};

}  // namespace guardfuzz::reference_hook
