#include <algorithm>
#include <map>
#include <set>

#include "oracle/js_regex.hpp"
#include "oracle/permissions/programs.hpp"

namespace guardfuzz::permissions {
namespace {

using Names = std::set<std::string_view>;

bool any_argument(const Strings& words, std::string_view pattern) {
  return std::any_of(words.begin() + 1, words.end(),
                     [&](const std::string& word) { return js_search(pattern, word); });
}

bool is_read_only_git(const Strings& words) {
  static const Names lookups{"blame",    "cat-file",  "describe", "diff",      "for-each-ref",
                             "grep",     "log",       "ls-files", "ls-remote", "merge-base",
                             "rev-list", "rev-parse", "shortlog", "show",      "status"};
  // These look things up only with arguments of one form.
  static const std::map<std::string_view, std::string_view> forms{
      {"branch",
       R"(^( -[arv]+| --(all|remotes|verbose|show-current))*( (-l|--list|--contains|--merged|--no-merged)( [^-]\S*)?)?$)"},
      {"config", R"(^( --(local|global|system))? --get( \S+)?$)"},
      {"reflog", "^(?! (expire|delete|exists))"},
      {"remote", "^( -v| --verbose)?$"},
      {"stash", "^ (list|show)( |$)"},
      {"tag", "^( (-l|--list|--contains|--points-at)( [^-].*)?)?$"},
      {"worktree", "^ list( |$)"}};
  if (words.size() < 2) return false;
  if (lookups.contains(words[1]))
    return !any_argument(words, "^(--(output|ext-diff|open-files-in-pager|upload-pack)|-O)|\\{");
  const auto form = forms.find(words[1]);
  return form != forms.end() &&
         js_search(form->second, format_each(Strings(words.begin() + 2, words.end()), " {}"));
}

bool is_substitution(const std::string& script) {
  return js_search(R"(^s/([^/\\]|\\.)*/([^/\\]|\\.)*/[gpiImM1-9]*$)", script);
}

bool is_read_only_sed(const Strings& words) {
  if (words.size() == 2) return is_substitution(words[1]);
  return words.size() > 2 && words[1] == "-n" &&
         js_search(R"(^(\d+(,\d+)?)?p(;(\d+(,\d+)?)?p)*$)", words[2]) && !any_argument(words, "^-[^n-]");
}

bool is_read_only_xargs(const Strings& words) {
  static const Names targets{"echo", "egrep", "fgrep", "grep", "head", "printf", "tail", "wc"};
  const auto program = std::find_if(words.begin() + 1, words.end(),
                                    [](const std::string& word) { return word != "-0" && word != "-r"; });
  return program != words.end() && targets.contains(*program);
}

}  // namespace

bool is_read_only(const Strings& words, bool has_pattern) {
  // No option of these writes or runs anything, so the shell may fill in their arguments.
  static const Names harmless{"basename", "cal",    "cat",      "cd",      "cmp",       "column", "comm",
                              "cut",      "df",     "diff",     "dirname", "du",        "echo",   "egrep",
                              "expand",   "expr",   "false",    "fgrep",   "fmt",       "fold",   "free",
                              "grep",     "groups", "head",     "hexdump", "id",        "locale", "ls",
                              "md5sum",   "nl",     "nproc",    "od",      "paste",     "pr",     "readlink",
                              "realpath", "rev",    "seq",      "sha1sum", "sha256sum", "sleep",  "stat",
                              "strings",  "tac",    "tail",     "test",    "tr",        "true",   "tsort",
                              "type",     "uname",  "unexpand", "uptime",  "wc",        "which"};
  // These are harmless unless an argument matches.
  static const std::map<std::string_view, std::string_view> harmless_unless{
      {"arch", "^"},
      {"base64", "^(-o|--output)"},
      {"date", "^(-s|--set|-f|--file|\\d)"},
      {"fd", "^(-[xX]|--exec)"},
      {"file", "^(-[fmC]|--(files-from|magic-file|compile))"},
      {"find", "^-(delete|exec|ok|fprint|fls|files0)"},
      {"history", "^\\D"},
      {"hostname", "^[^-]|^-[Fb]"},
      {"ifconfig", "^"},
      {"jq", "^(-[fL]|--(from-file|rawfile|slurpfile))|\\benv\\b|\\$ENV"},
      {"lsof", "^-D"},
      {"man", "^-[PHC]"},
      {"netstat", "[]"},
      {"pgrep", "[]"},
      {"printf", "^-v"},
      {"ps", "^[a-z]*e[a-z]*$"},
      {"pwd", "^"},
      {"rg", "^(--pre|--hostname-bin|-z)"},
      {"sort", "^(-[a-z]*o|--output|--compress)"},
      {"ss", "^-[KD]"},
      {"tree", "^-[oR]"},
      {"uniq", "^[^-]|^-w"},
      {"whoami", "^"}};
  static const Names whole_commands{"claude --help", "claude -h",        "ip addr",          "node --version",
                                    "node -v",       "python --version", "python3 --version"};
  static const Names docker_lookups{"images", "inspect", "logs", "ps"};
  const std::string& program = words.front();
  if (program != "echo" && any_argument(words, "\\$")) return false;
  if (harmless.contains(program)) return true;
  if (has_pattern) return false;
  if (const auto found = harmless_unless.find(program); found != harmless_unless.end())
    return !any_argument(words, found->second);
  if (program == "git") return is_read_only_git(words);
  if (program == "sed") return is_read_only_sed(words);
  if (program == "xargs") return is_read_only_xargs(words);
  if (program == "docker") return words.size() > 1 && docker_lookups.contains(words[1]);
  return whole_commands.contains(join(words, " "));
}

bool is_plain_edit(const Strings& words) {
  static const Names editors{"cp", "mkdir", "rm", "rmdir", "touch"};
  if (words.front() != "sed") return editors.contains(words.front());
  const auto operands = operands_of(words);
  return !operands.empty() && is_substitution(operands.front()) && !any_argument(words, "^-(?![iEr]$)");
}

bool hides_a_command(const Strings& words) {
  static const Names runners{".",      "alias",  "eval",   "exec", "flock",
                             "ionice", "setsid", "source", "trap", "watch"};
  if (words.front() == "find") return any_argument(words, "^-(delete|exec|ok|fprint|fls)");
  if (words.front() == "awk") return any_argument(words, R"(system\s*\(|\|\s*(getline|"))");
  return runners.contains(words.front());
}

bool runs_any_code(std::string_view program) {
  static const Names programs{"bash", "bun",  "bunx", "dash", "deno",  "env",    "fish",
                              "ksh",  "node", "npx",  "perl", "php",   "python", "python3",
                              "ruby", "sh",   "sudo", "tsx",  "xargs", "zsh"};
  return programs.contains(program);
}

bool admits_any_command(const CommandPattern& pattern) {
  const std::string program = split(pattern.wildcard().pieces().front(), ' ').front();
  return (program.empty() || runs_any_code(program)) &&
         (pattern.matches(program + " -c '\1'") || pattern.matches(program + " -e '\1'"));
}

bool is_harmless_assignment(std::string_view assignment) {
  static const Names names{"CGO_ENABLED",
                           "CI",
                           "COLORTERM",
                           "COLUMNS",
                           "FORCE_COLOR",
                           "GO111MODULE",
                           "GOARCH",
                           "GOOS",
                           "NODE_ENV",
                           "NO_COLOR",
                           "PYTHONDONTWRITEBYTECODE",
                           "PYTHONUNBUFFERED",
                           "RUST_BACKTRACE",
                           "RUST_LOG",
                           "TERM",
                           "TZ"};
  return names.contains(assignment.substr(0, assignment.find('='))) ||
         js_search(R"(^(LANG|LC_[A-Z]+)=(C|POSIX|[a-z]{2}_[A-Z]{2})(\.[\w-]+)?$)", assignment);
}

}  // namespace guardfuzz::permissions
