// Entries of the domain lists that are misspelt, dropped, overruled or very broad.

#include <algorithm>
#include <array>
#include <format>

#include "oracle/lint/context.hpp"
#include "oracle/settings/entry_diagnosis.hpp"

namespace guardfuzz::lint {
namespace {

// Anyone can get a name under these.
constexpr std::array<std::string_view, 16> shared_suffixes{
    "amazonaws.com",     "s3.amazonaws.com",      "appspot.com",
    "azurewebsites.net", "cloudfront.net",        "co.uk",
    "github.io",         "githubusercontent.com", "googleapis.com",
    "herokuapp.com",     "netlify.app",           "ngrok.io",
    "pages.dev",         "trycloudflare.com",     "vercel.app",
    "workers.dev"};

bool is_broad(const HostPattern& pattern) {
  if (!pattern.is_wildcard() || pattern.host == "*.localhost") return false;
  return std::ranges::count(pattern.host, '.') < 2 ||
         std::ranges::contains(shared_suffixes, pattern.host.substr(2));
}

// A rule such as domain:example.* is of use to the WebFetch tool, though not to the sandbox.
bool serves_only_the_tool(const DomainEntry& entry) {
  std::string_view name = entry.text;
  if (name.ends_with('.')) name.remove_suffix(1);
  return entry.from_rule && (name.contains("*") || name != entry.text) &&
         is_plain_name(replace_all(name, "*", "x"));
}

void check_allow_entry(Context& context, const DomainEntry& entry) {
  const auto& pattern = entry.patterns.front();
  const auto& place = entry.origin;
  if (const auto* const cause = entry.dropped_by) {
    context.report(
        entry.from_rule ? Severity::note : Severity::warning, place,
        {"entry-dropped", entry_subject(entry.text)},
        std::format("{} allows sandboxed commands nothing: {} at {} drops {} allow entries.",
                    shown_entry(entry.text), dotted(cause->pointer), cause->where(), name_of(place.scope())),
        cause == context.network.managed_only() ? "Have it added to managed settings."
                                                : "Move it to user settings.");
  } else if (const auto id = context.network.denied().find_covering(pattern.host, pattern.port)) {
    const auto& denial = context.network.entries()[*id];
    context.report(
        Severity::warning, place, {"entry-overruled", entry_subject(entry.text)},
        std::format("{} allows sandboxed commands nothing: {} at {} denies all of it, and deny wins.",
                    shown_entry(entry.text), shown_entry(denial.text), denial.origin.where()),
        "Remove one of the two. To refuse all that is not listed, use strictAllowlist.");
  } else if (is_broad(pattern)) {
    context.report(
        Severity::note, place, {"broad-domain", entry_subject(entry.text)},
        std::format("{} allows hosts that anyone can set up, so data can leave.", shown_entry(entry.text)),
        "List the hosts that you need.");
  }
}

}  // namespace

void check_entry_spellings(Context& context, const Setting& file) {
  const bool sandboxed = context.settings.sandboxed();
  for (const auto& entry : domain_entries(file, context.settings.client())) {
    auto problem = diagnose_entry(entry, context.settings.client());
    if (!problem) continue;
    auto severity =
        entry.list == ListKind::deny && entry.patterns.empty() ? Severity::error : Severity::warning;
    if (!sandboxed && entry.patterns.empty() && serves_only_the_tool(entry)) severity = Severity::note;
    context.report(severity, entry.origin, std::move(*problem));
  }
  for (const std::string list : {"envVars", "files"}) {
    for (const auto& credential : as_written(file).items("/sandbox/credentials/" + list)) {
      const auto mode = credential.find("/mode");
      const auto hosts = credential.find("/injectHosts");
      if (mode && hosts && *mode->value == "deny") {
        context.report(Severity::warning, *hosts, "inject-hosts-on-deny",
                       "A denied credential is never sent, so injectHosts does nothing here.",
                       R"(Use "mode": "mask", or remove injectHosts.)");
      }
      for (const auto& host : credential.items("/injectHosts")) {
        if (!host.value->is_string()) continue;
        if (auto problem = diagnose_inject_entry(host))
          context.report(Severity::warning, host, std::move(*problem));
      }
    }
  }
}

void check_domain_lists(Context& context) {
  for (const auto& entry : context.network.entries()) {
    if (entry.list == ListKind::allow && !entry.patterns.empty()) check_allow_entry(context, entry);
  }
}

}  // namespace guardfuzz::lint
