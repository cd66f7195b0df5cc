// Settings that are valid, and take away most of what the sandbox is for.

#include <array>
#include <format>

#include "oracle/lint/context.hpp"
#include "oracle/paths.hpp"
#include "oracle/permissions/programs.hpp"

namespace guardfuzz::lint {
namespace {

void report_opening(Context& context, Severity severity, const Setting& place, std::string message,
                    std::string advice) {
  context.report(severity, place, added("sandbox-opening", to_text(*place.value)), std::move(message),
                 std::move(advice));
}

void check_exclusions(Context& context) {
  for (const auto& item : context.settings.items("/sandbox/excludedCommands")) {
    const CommandPattern pattern(item.text());
    if (permissions::admits_any_command(pattern)) {
      report_opening(context, Severity::error, item,
                     "This program runs any other, so any command can leave the sandbox through it.",
                     "Exclude only the script or subcommand that needs it.");
    } else if (pattern.matches("docker run -v /:/host image")) {
      report_opening(context, Severity::note, item,
                     "A container can mount any folder, so docker reaches all that the sandbox hides.",
                     "Keep docker out of the allow rules, so that it asks.");
    }
  }
}

void check_writable_folders(Context& context) {
  const auto& home = context.machine.folders.home;
  for (const auto& item : context.settings.items("/sandbox/filesystem/allowWrite")) {
    const auto folder = context.paths.resolve(item.text(), item.scope());
    for (const auto& file : {home / ".bashrc", std::filesystem::path("/usr/local/bin/git"),
                             std::filesystem::path("/etc/profile")}) {
      if (!is_within(file, folder) || folder == context.machine.folders.project ||
          !context.paths.write(file).writable)
        continue;
      report_opening(
          context, Severity::error, item,
          "Sandboxed commands can write programs and start-up files that later run outside the sandbox.",
          "Allow only the folders that your tools write to.");
      break;
    }
  }
}

void check_sockets(Context& context) {
  const auto& settings = context.settings;
  if (const auto all = settings.switched_on("/sandbox/network/allowAllUnixSockets")) {
    report_opening(
        context, Severity::warning, *all,
        "Sandboxed commands can use any local service, such as Docker or an SSH agent, to act outside.",
        "Remove it, and exclude the one command that needs a socket.");
  }
  for (const auto& item : settings.items("/sandbox/network/allowUnixSockets")) {
    if (item.text().ends_with("docker.sock"))
      report_opening(context, Severity::warning, item,
                     "Docker's socket gives a sandboxed command the whole machine.", "Remove it.");
  }
  for (const auto& entry : context.network.entries()) {
    if (entry.list == ListKind::allow && entry.dropped_by == nullptr && !entry.from_rule &&
        is_listed("localhost 127.0.0.1 [::1]", entry.text))
      report_opening(context, Severity::note, entry.origin,
                     "Sandboxed commands can reach every service on this machine.",
                     "Add the port that you need.");
  }
}

// What a release before each lacks.
struct LaterProtection {
  ClientVersion first_version;
  std::string_view lack;
};
constexpr auto later_protections = std::to_array<LaterProtection>({
    {since::hidden_credentials, "~/.ssh and ~/.aws are readable in the sandbox"},
    {since::repository_hosts_dropped, "a repository can allow hosts past a strict list"},
    {since::resolved_address_check, "an allowed name may lead to a local address"},
});

}  // namespace

void check_openings(Context& context) {
  if (!context.settings.sandboxed()) return;
  check_exclusions(context);
  check_writable_folders(context);
  check_sockets(context);
  if (const auto off = context.settings.switched_on("/sandbox/filesystem/disabled"))
    report_opening(context, Severity::note, *off, "Sandboxed commands can read and write every file.",
                   "Remove it, and allow the folders that you need.");
  if (const auto weaker = context.settings.switched_on("/sandbox/enableWeakerNestedSandbox"))
    report_opening(context, Severity::note, *weaker, "Sandboxed commands can see other processes.",
                   "Set it only inside a container.");
}

void check_version_cap(Context& context) {
  const auto& settings = context.settings;
  for (const auto& cap : settings.all("/requiredMaximumVersion")) {
    if (cap.scope() != Scope::managed)
      context.report(Severity::warning, cap, added("ignored-in-scope"),
                     "A version cap has no effect outside managed settings.", "Move it there.");
  }
  const auto cap = settings.version_cap();
  if (!cap) return;
  Strings lacks;
  for (const auto& [first_version, lack] : later_protections) {
    if (*cap < first_version && settings.sandboxed()) lacks.emplace_back(lack);
  }
  if (lacks.empty() && settings.client().version <= *cap) return;
  context.report(lacks.empty() ? Severity::warning : Severity::error,
                 *settings.winner("/requiredMaximumVersion"), added("version-cap"),
                 std::format("Claude Code does not start if it is newer than {}{}{}.", cap->text(),
                             lacks.empty() ? "" : ", and up to that release ", join(lacks, "; ")),
                 std::format("Raise the cap, or check the settings with --claude-version {}.", cap->text()));
}

}  // namespace guardfuzz::lint
