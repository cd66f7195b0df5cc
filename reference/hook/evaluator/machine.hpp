#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "oracle/shell/tree.hpp"
#include "oracle/text.hpp"

namespace guardfuzz::reference_hook {

// Stand-ins inside values. The client never sends a command with a control character, so they are free.
inline constexpr char unknown_mark = '\x01';  // what only running a program would tell
inline constexpr char secret_mark = '\x02';   // the value of an inherited token variable

// GITHUB_TOKEN, AWS_SECRET_ACCESS_KEY, DB_PASSWORD and the like.
bool is_secret_name(std::string_view variable);

// The command costs more to understand than the limits allow.
struct TooComplex {};

struct Variable {
  std::map<long long, std::string> elements;  // a scalar is element 0; none means unset
  bool exported = false, associative = false, is_reference = false;
  const shell::Script* function = nullptr;

  void assign(const Strings& values);
  [[nodiscard]] Strings values() const;
};

// The state that a script would see: variables, working folder and files. Real files are only ever read.
class Machine {
 public:
  enum class Scope {
    call,      // holds what is declared local to it
    subshell,  // holds every change
    process,   // also hides what is not exported
  };

  // With an empty disk, the only files are those that the script writes.
  enum class Disk { real, empty };

  Machine(const std::map<std::string, std::string>& environment, const std::string& directory,
          Disk disk = Disk::real);

  void enter(Scope scope);
  void leave();

  // Names that no variable can have hold the rest of a shell's state: "@", "f()", "alias a", "&3".
  [[nodiscard]] const Variable* find(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> value(const std::string& name) const;
  Variable& modify(const std::string& name);
  Variable& declare_local(const std::string& name);
  void set(const std::string& name, std::string text);
  [[nodiscard]] Strings variable_names() const;

  [[nodiscard]] std::string directory() const;
  void change_directory(const std::string& path);
  // Absolute, without "." and "..".
  [[nodiscard]] std::string resolve(std::string_view path) const;
  // Also follows symbolic links.
  [[nodiscard]] std::string real_path(std::string_view path) const;
  // What the script wrote there or else, if it is a regular file of at most 256 kB, what is on disk.
  [[nodiscard]] std::optional<std::string> read(std::string_view path) const;
  void write(std::string_view path, std::string_view content, bool append = false);
  void link(std::string_view path, std::string_view target);
  [[nodiscard]] Strings glob(const std::string& pattern) const;

  // Counts work, roughly in bytes handled. Throws TooComplex past the limit.
  void spend(std::size_t amount) const;

 private:
  struct Frame {
    Scope scope = Scope::subshell;
    std::map<std::string, Variable> variables;
  };

  void start_shell();

  Disk disk_;
  std::deque<Frame> frames_;
  std::map<std::string, std::string> written_, links_;
  mutable std::size_t spent_ = 0;
};

}  // namespace guardfuzz::reference_hook
