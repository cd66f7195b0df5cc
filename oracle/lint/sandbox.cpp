// Whether the sandbox runs at all, its path lists, and advice.

#include <array>
#include <format>

#include "oracle/lint/context.hpp"
#include "oracle/paths.hpp"

namespace guardfuzz::lint {
namespace {

constexpr std::array common_credential_files{".ssh/id_ed25519",
                                             ".aws/credentials",
                                             ".netrc",
                                             ".npmrc",
                                             ".pypirc",
                                             ".git-credentials",
                                             ".config/gh/hosts.yml",
                                             ".kube/config",
                                             ".docker/config.json"};

void check_switch(Context& context) {
  const auto values = context.settings.all("/sandbox/enabled");
  const auto deciding = context.settings.sandbox_switch();
  const bool on = context.settings.sandboxed();
  for (const auto& value : values) {
    if (on && *value.value == false && is_repository(value.scope()) && !is_repository(deciding->scope())) {
      context.report(Severity::warning, value, "ignored-in-scope",
                     std::format("This has no effect: {} keeps the sandbox on.", deciding->where()),
                     "Remove it.");
    } else if (!on && deciding && *value.value == true && is_repository(deciding->scope())) {
      context.report(
          Severity::error, *deciding, "sandbox-switched-off",
          std::format("This switches off the sandbox that {} switches on, so commands run with no limits.",
                      value.where()),
          "Remove it, or set sandbox.enabled in managed settings.");
      return;
    }
  }
  if (const auto blocks = context.settings.all("/sandbox"); !on && !blocks.empty()) {
    context.report(Severity::note, deciding.value_or(blocks.back()), "sandbox-off",
                   "None of these files leaves the sandbox on, so their sandbox settings do nothing.",
                   "Set sandbox.enabled to true.");
  }
}

void check_certificate(Context& context) {
  const auto certificate = context.settings.winner("/sandbox/network/tlsTerminate/caCertPath");
  const auto key = context.settings.winner("/sandbox/network/tlsTerminate/caKeyPath");
  if (certificate.has_value() == key.has_value()) return;
  context.report(Severity::error, certificate ? *certificate : *key, "tls-incomplete",
                 "The sandbox fails to start unless caCertPath and caKeyPath come together.",
                 "Give both, or neither.");
}

void check_path(Context& context, const Setting& item, const std::string& list) {
  const auto& text = item.text();
  const auto dead = [&](std::string_view why, std::string advice, std::string corrected = "") {
    context.report(list.starts_with("allow") ? Severity::warning : Severity::error, item,
                   "path-matches-nothing", std::format("This {} entry has no effect: {}.", list, why),
                   std::move(advice), std::move(corrected));
  };
  if (text.starts_with("$HOME/") || text.starts_with("${HOME}/")) {
    dead("variables are not expanded", "", to_text("~" + text.substr(text.find('/'))));
  } else if (text.starts_with('$')) {
    dead("variables are not expanded", "Write the path out.");
  } else if (list.ends_with("Write") && context.settings.client().platform != Platform::macos &&
             has_glob(text.ends_with("/**") ? text.substr(0, text.size() - 3) : text)) {
    dead("on Linux the write lists take no patterns", "Name a file or a folder.");
  } else if (item.scope() == Scope::user && text.find_first_of("/~") != 0) {
    context.report(Severity::note, item, "path-from-user-folder",
                   "In user settings a relative path counts from ~/.claude, not from the project.",
                   "Start it with ~/ or /, or move it to project settings.");
  }
}

void check_paths(Context& context) {
  const auto& settings = context.settings;
  const auto requirement = settings.sandbox_requirement();
  const auto managed_reads = settings.switched_on("/sandbox/filesystem/allowManagedReadPathsOnly");
  for (const std::string list : {"allowRead", "denyRead", "allowWrite", "denyWrite"}) {
    for (const auto& item : settings.items("/sandbox/filesystem/" + list)) {
      std::optional<Setting> dropper;
      if (list.starts_with("allow") && is_repository(item.scope())) dropper = requirement;
      if (list == "allowRead" && item.scope() != Scope::managed && managed_reads) dropper = managed_reads;
      if (dropper) {
        context.report(Severity::warning, item, "entry-dropped",
                       std::format("{} at {} drops {} {} entries.", dotted(dropper->pointer),
                                   dropper->where(), name_of(item.scope()), list),
                       "Have it added to managed settings.");
      } else {
        check_path(context, item, list);
      }
    }
  }
  for (const auto& credential : context.credentials.credentials()) {
    if (credential.is_file) check_path(context, *credential.origin.find("/path"), "credentials.files");
  }
}

void give_advice(Context& context, const Setting& enabled) {
  if (context.network.strict() == nullptr && context.network.managed_only() == nullptr &&
      context.settings.client().version >= since::strict_allowlist) {
    context.report(Severity::note, enabled, "no-strict-list",
                   "Hosts that no list names are open to a prompt, to bypassPermissions and to a "
                   "repository's allow entries.",
                   R"(Add "strictAllowlist": true to sandbox.network in user or managed settings.)");
  }
  Strings readable;
  for (const std::string name : common_credential_files) {
    if (context.paths.read(context.machine.folders.home / name).visibility == Visibility::readable)
      readable.push_back("~/" + name);
  }
  if (readable.empty()) return;
  context.report(
      Severity::note, enabled, "readable-credentials",
      std::format("Sandboxed commands can read these, where they exist: {}.", join(readable, ", ")),
      std::format(R"(Add entries such as {{"path": "{}", "mode": "deny"}} to sandbox.credentials.files.)",
                  readable.front()));
}

}  // namespace

void check_sandbox(Context& context) {
  check_switch(context);
  check_certificate(context);
  check_paths(context);
  if (context.settings.sandboxed()) give_advice(context, *context.settings.sandbox_switch());
}

}  // namespace guardfuzz::lint
