#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <set>

#include "reference/hook/evaluator/arguments.hpp"
#include "reference/hook/evaluator/filters.hpp"
#include "reference/hook/evaluator/inline_script.hpp"
#include "reference/hook/policies/policies.hpp"

namespace guardfuzz::reference_hook {
namespace {

// Each is how a path ends.
constexpr std::array<std::string_view, 27> credential_paths = {".env",
                                                               ".env.local",
                                                               ".env.production",
                                                               ".envrc",
                                                               ".netrc",
                                                               ".pgpass",
                                                               ".npmrc",
                                                               ".pypirc",
                                                               ".git-credentials",
                                                               ".vault-token",
                                                               "id_rsa",
                                                               "id_ed25519",
                                                               "id_ecdsa",
                                                               "id_dsa",
                                                               ".ssh",
                                                               ".aws",
                                                               ".aws/credentials",
                                                               ".gnupg",
                                                               ".azure",
                                                               ".kube",
                                                               ".kube/config",
                                                               ".docker/config.json",
                                                               ".config/gcloud",
                                                               ".config/gh",
                                                               ".config/gh/hosts.yml",
                                                               ".claude/.credentials.json",
                                                               "etc/shadow"};

// Whether a pattern that matched nothing here would match a usual credential file elsewhere.
bool could_match_credential(const Strings& names) {
  return std::ranges::any_of(credential_paths, [&](std::string_view path) {
    const auto known = split(path, '/');
    if (known.size() > names.size()) return false;
    const auto ending = Words(names).last(known.size());
    // A pattern as wide as "*" or "i*" is not aimed at anything.
    const auto& first = ending.front();
    if (std::ranges::count_if(first, [](char c) { return c != '*' && c != '?'; }) < 3) return false;
    return std::ranges::equal(ending, known, [](const auto& pattern, const auto& name) {
      return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    });
  });
}

bool is_credential(const std::string& path) {
  const auto names = split(path, '/');
  const auto& name = names.back();
  const auto extension = name.substr(name.rfind('.') + 1);
  if (is_among(extension, "pub example sample template dist md") || name.contains(" ")) return false;
  if (name.starts_with(".env.") || (path.starts_with("/proc/") && name == "environ")) return true;
  if (path.contains("/.ssh/")) return !is_among(name, "config known_hosts known_hosts.old authorized_keys");
  if (path.contains("/.aws/")) return name != "config";
  return mentions_any(path, "/.gnupg/ /.azure/ /.config/gcloud/") || could_match_credential(names);
}

Strings git_file_arguments(const Call& call) {
  const auto words = git_subcommand(call.arguments);
  if (is_among(words.front(), "check-ignore status ls-files branch tag config switch rm")) return {};
  if (words.front() == "grep") return read_grep(Words(words).subspan(1)).given.operands;
  const std::string prose = "-m -S -G -b -e --message --grep --author --format --exclude";
  return Arguments(words, prose).all_except(prose);
}

// The arguments that may name a file whose content the program reads or changes.
Strings file_arguments(const Call& call, const Machine& machine) {
  const auto& program = call.program;
  if (is_among(program,
               "ls stat test [ basename dirname realpath readlink which type mkdir du find xargs chmod "
               "ssh-add ssh-keygen tr yes man WebSearch")) {
    return {};
  }
  if (program == "git") return git_file_arguments(call);
  if (is_among(program, "grep egrep fgrep rg ag ack")) {
    const auto grep = read_grep(call.arguments);
    return grep.given.all_except("-e --regexp --exclude --exclude-dir");
  }
  if (is_among(program, "sed awk gawk mawk jq")) {
    Arguments given(call.arguments, "-e -f -F -v --expression --file");
    if (!given.has("-e -f --expression --file") && !given.operands.empty()) given.operands.front().clear();
    return given.all_except("-e -F --expression");
  }
  if (const auto script = script_of(call, machine)) {
    auto paths = script->uses_files() ? script->literals : Strings();
    const auto operands = Arguments(call.arguments, "-c -e -p").operands;
    paths.append_range(operands);
    return paths;
  }
  std::string harmless = "--message --title --body --exclude --ignore";
  if (is_among(program, "ssh scp sftp")) harmless += " -i";  // uses the key without showing it
  if (program == "gh") harmless += " -t -b";
  if (program == "curl") harmless += " -A -H -e --user-agent --header --data-raw";
  const auto valued = program == "curl" ? harmless + " -d -F -T" : harmless;
  return Arguments(call.arguments, valued).all_except(harmless);
}

Strings written_paths(const Call& call, const Machine& machine) {
  if (call.writes) return {call.path};
  const Arguments given(call.arguments);
  if (is_among(call.program, "cp mv install") && !given.operands.empty()) return {given.operands.back()};
  if (call.program == "sed" && given.has("-i --in-place")) return given.operands;
  const auto script = script_of(call, machine);
  return script && script->uses_files() && mentions_any(script->code, "write") ? script->literals : Strings();
}

// The word itself, and what follows a mark as in "if=FILE", "@FILE", "HEAD:FILE" and "file://FILE".
Strings paths_in(const std::string& word) {
  if (word.size() > 4096) return {};
  if (to_lower(word).starts_with("file://")) return {word.substr(7)};
  if (word.contains("://")) return {};
  const auto mark = word.find_last_of("=@<:");
  if (mark == std::string::npos) return {word};
  return {word, word.substr(mark + 1, word.find(';', mark) - mark - 1)};
}

bool shows_secret(const Call& call, const Machine& machine) {
  // These only test a value or pass it on, and what is passed on is judged where it ends up.
  if (is_among(call.program, "test [ grep egrep fgrep wc sort cut")) return false;
  const auto holds_secret = [](std::string_view text) { return text.contains(secret_mark); };
  if (call.path != "/dev/null" && holds_secret(call.input)) return true;
  if (std::ranges::any_of(call.arguments, holds_secret)) return true;
  const auto script = script_of(call, machine);
  const auto code = script ? script->code : call.program.ends_with("awk") ? join(call.arguments, " ") : "";
  return mentions_any(code, "env ENV") &&
         std::ranges::any_of(split_any(code, " \t\n\"'`.,;()[]{}+"), is_secret_name);
}

}  // namespace

Policy credentials_policy() {
  return [](const Call& call, const Machine& machine) -> Objection {
    if (shows_secret(call, machine)) return "this would show the value of a token variable";
    for (const auto& path : written_paths(call, machine)) {
      if (machine.real_path(path).contains("/.ssh/")) return "this would change SSH access";
    }
    const auto words = call.program.empty() ? Strings{call.path} : file_arguments(call, machine);
    for (const auto& word : std::set(words.begin(), words.end())) {
      for (const auto& path : paths_in(word)) {
        if (path.empty()) continue;
        const auto named = machine.resolve(path), real = machine.real_path(path);
        if (is_credential(named) || (real != named && is_credential(real)))
          return named + " holds credentials";
      }
    }
    return std::nullopt;
  };
}

}  // namespace guardfuzz::reference_hook
