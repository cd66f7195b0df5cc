#include <algorithm>
#include <map>

#include "oracle/permissions/programs.hpp"

namespace guardfuzz::permissions {
namespace {

struct FileProgram {
  std::string_view valued;  // options that take the next word
  bool has_script = false;  // its first operand is a pattern or a script, unless -e or -f gives that
  bool writes = false;
};

const FileProgram* file_program(std::string_view name) {
  static const auto programs = [] {
    std::map<std::string, FileProgram, std::less<>> table;
    const auto add = [&](std::initializer_list<const char*> names, FileProgram program) {
      for (const char* each : names) table[each] = program;
    };
    add({"base64", "cat",   "cd",       "cmp",  "column", "comm",    "cp",        "diff",
         "expand", "file",  "find",     "fmt",  "fold",   "hexdump", "ls",        "md5sum",
         "mv",     "nl",    "od",       "pr",   "rev",    "sha1sum", "sha256sum", "strings",
         "tac",    "tsort", "unexpand", "uniq", "wc"},
        {});
    add({"head", "tail", "stat"}, {"-n -c"});
    add({"cut", "paste"}, {"-d -f -c -b"});
    add({"sort"}, {"-k -t"});
    add({"grep", "egrep", "fgrep", "rg"},
        {"-e -A -B -C -m -g -t -T --glob --type --include --exclude --exclude-dir", true});
    add({"awk", "gawk"}, {"-F -v", true});
    add({"sed"}, {"-e", true});
    add({"jq"}, {"", true});
    add({"mkdir", "rm", "rmdir", "tee", "touch"}, {.writes = true});
    return table;
  }();
  const auto found = programs.find(name);
  return found == programs.end() ? nullptr : &found->second;
}

}  // namespace

Strings operands_of(const Strings& words, std::string_view valued) {
  Strings operands;
  bool options_ended = false;
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (options_ended || !words[i].starts_with('-')) {
      operands.push_back(words[i]);
    } else if (words[i] == "--") {
      options_ended = true;
    } else if (is_listed(valued, words[i])) {
      ++i;
    }
  }
  return operands;
}

std::vector<FileOperand> file_operands(const Strings& words) {
  const std::string& name = words.front();
  if (name == "git" && words.size() > 1 && (words[1] == "diff" || words[1] == "grep"))
    return file_operands({words.begin() + 1, words.end()});
  const auto* program = file_program(name);
  if (program == nullptr) return {};
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  Strings names = name == "find" ? Strings(words.begin() + 1, std::ranges::find_if(words, is_option))
                                 : operands_of(words, program->valued);
  if (program->has_script && !names.empty() && !std::ranges::contains(words, "-e") &&
      !std::ranges::contains(words, "-f"))
    names.erase(names.begin());
  if (name == "cd" && names.empty()) names.emplace_back("~");
  const bool changes = program->writes || name == "mv" || (name == "sed" && !is_read_only(words, false));
  std::vector<FileOperand> operands;
  for (auto& each : names) {
    if (each != "/dev/stdin" && (name != "tee" || each != "/dev/null"))
      operands.push_back({std::move(each), !program->writes, changes});
  }
  if ((name == "cp" || name == "mv") && operands.size() > 1) {
    auto& target = std::ranges::contains(words, "-t") ? operands.front() : operands.back();
    target = {target.name, false, true};
  }
  return operands;
}

}  // namespace guardfuzz::permissions
