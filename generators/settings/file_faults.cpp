// Faults of syntax, type, keys, scope, masks and hooks, and valid files.
#include <map>

#include "generators/settings/faults.hpp"

namespace guardfuzz {
namespace file_fault_table {

using enum Scope;
using Rows = std::vector<SettingsFault>;

std::string in_sandbox(const std::string& members) {
  return R"({"sandbox": {"enabled": true, )" + members + "}}";
}
std::string in_network(const std::string& members) { return in_sandbox(R"("network": {)" + members + "}"); }
std::string variable(const std::string& members) {
  return R"("credentials": {"envVars": [{"name": "API_TOKEN", )" + members + "}]}";
}
std::string masking(const std::string& network, const std::string& entry) {
  return in_sandbox(R"("network": {)" + network + "}, " + variable(R"("mode": "mask")" + entry));
}
std::string hook(const std::string& group, const std::string& handler,
                 const std::string& event = "PreToolUse") {
  return R"({"hooks": {")" + event + R"(": [{)" + group + R"("hooks": [{)" + handler + "}]}]}}";
}

constexpr auto allowing = R"("allowedDomains": ["<host>"])";
constexpr auto terminating = R"("tlsTerminate": {}, "allowedDomains": ["<host>"])";
constexpr auto injecting = R"(, "injectHosts": ["<host>"])";
constexpr auto for_bash = R"("matcher": "Bash", )";
constexpr auto running = R"("type": "command", "command": "true")";

// Adds rows of one group.
struct Group {
  Rows& rows;
  const char* name;
  std::vector<Scope> scopes;

  SettingsFault& operator()(const char* kind, std::string text, std::string clean,
                            std::optional<std::string> faulty) const {
    rows.push_back({name, kind, "", scopes, std::move(text), std::move(clean), std::move(faulty)});
    return rows.back();
  }
};

void add_syntax(Rows& rows) {
  const Group add{rows, "syntax", {project}};
  const auto whole = in_network(allowing);
  add("truncated", whole.substr(0, whole.size() - 1) + "@", "}", "").scopes = {project, local, user, flag,
                                                                               managed};
  add("trailing-comma-in-object", in_network(std::string(allowing) + "@"), "", ",");
  add("trailing-comma-in-list", in_network(R"("allowedDomains": ["<host>"@])"), "", ",");
  add("missing-comma", in_network(R"("allowedDomains": ["<host>"@ "<other>"])"), ",", "");
  add("line-comment", "@" + whole, "", "// hosts for the build\n");
  add("block-comment", in_network("@" + std::string(allowing)), "", "/* hosts for the build */ ");
  add("single-quotes", in_network(R"("allowedDomains": [@])"), R"("<host>")", "'<host>'");
  add("text-after-object", whole + "@", "", "}");
  add("list-at-top", "@", whole, "[" + whole + "]");
  add("duplicate-key", in_network(R"("deniedDomains": ["<host>"@"<other>"])"), ", ",
      R"(], "deniedDomains": [)");
}

void add_types(Rows& rows) {
  const Group add{rows, "type", {project}};
  add("string-for-list", in_network(R"("allowedDomains": @)"), R"(["<host>"])", R"("<host>")").scopes = {
      project, user, managed};
  add("number-in-list", in_network(R"("deniedDomains": [@])"), R"("<host>:<port>")", R"("<host>", <port>)");
  add("null-for-list", in_network(R"("allowedDomains": @)"), "[]", "null");
  add("string-for-boolean", R"({"sandbox": {"enabled": @}})", "true", R"("true")").scopes = {project,
                                                                                             managed};
  add("boolean-for-object", R"({"sandbox": @})", R"({"enabled": true})", "true");
  add("unrelated-key-type", R"({"sandbox": {"enabled": true}, "cleanupPeriodDays": @})", "30", R"("30")");
  add("credential-mode", in_sandbox(variable(R"("mode": "@")")), "deny", "hide");
  add("credential-name", in_sandbox(R"("credentials": {"envVars": [{"name": "@", "mode": "deny"}]})"),
      "API_TOKEN", "$API_TOKEN");
  add("extract-without-group", masking(terminating, std::string(injecting) + R"(, "extract": "@")"),
      "key=(.+)", "key=.+")
      .scopes = {user};
  const std::string rule = R"({"permissions": {"deny": ["@"]}})";
  add("rule-without-prefix", rule, "WebFetch(domain:<host>)", "WebFetch(<host>)");
  add("rule-with-url", rule, "WebFetch(domain:<host>)", "WebFetch(https://<host>)");
  add("rule-unclosed", rule, "WebFetch(domain:<host>)", "WebFetch(domain:<host>");
  add("rule-lower-case", rule, "WebFetch(domain:<host>)", "webfetch(domain:<host>)");
}

void add_keys(Rows& rows) {
  const Group add{rows, "key", {project}};
  add("misspelt-list", in_network(R"("@": ["<host>"])"), "deniedDomains", "denyDomains");
  add("misspelt-block", R"({"@": {"enabled": true}})", "sandbox", "sandbx");
  add("misspelt-case", in_network(R"("@": true)"), "strictAllowlist", "strictAllowList").scopes = {user};
  add("misspelt-inject-hosts", masking(terminating, R"(, "@": ["<host>"])"), "injectHosts", "injectHost")
      .scopes = {user};
  add("misplaced-list", in_sandbox("@"), R"("network": {"deniedDomains": ["<host>"]})",
      R"("deniedDomains": ["<host>"])");
  const auto denying = variable(R"("mode": "deny")");
  add("misplaced-block", in_sandbox("@"), denying, R"("network": {)" + denying + "}");
}

void add_scopes(Rows& rows) {
  const Group add{rows, "scope", {project, local}};
  const auto one_more = in_network(std::string(allowing) + "@");
  add("mask-in-repository", in_sandbox(variable(R"("mode": "@")")), "deny", "mask");
  add("strict-in-repository", one_more, "", R"(, "strictAllowlist": true)");
  add("tls-in-repository", one_more, "", R"(, "tlsTerminate": {})");
  add("plaintext-in-repository", in_sandbox(R"("credentials": {@})"), "", R"("allowPlaintextInject": true)");
  add("managed-only-elsewhere", one_more, "", R"(, "allowManagedDomainsOnly": true)").scopes = {project, user,
                                                                                                flag};
  add("allowed-and-denied", in_network(std::string(allowing) + R"(, "deniedDomains": ["@"])"), "<other>",
      "<host>")
      .scopes = {project};
  const auto either_list = in_network(R"("@": ["<other>"])");
  add("allow-under-strict", either_list, "deniedDomains", "allowedDomains").beside = {
      user, in_network(R"("strictAllowlist": true)")};
  add("allow-under-managed-only", either_list, "deniedDomains", "allowedDomains").beside = {
      managed, in_network(R"("allowManagedDomainsOnly": true)")};
  add("sandbox-switched-off", R"({"sandbox": {"enabled": @}})", "true", "false").beside = {
      user, in_network(allowing)};
}

void add_masks(Rows& rows) {
  const Group add{rows, "mask", {user, managed}};
  const std::string ready = terminating;
  add("mask-without-tls", masking("@", injecting), terminating, allowing);
  add("inject-hosts-empty", masking(ready, R"(, "injectHosts": [@])"), R"("<host>")", "");
  add("inject-host-not-allowed", masking(ready + R"(, "strictAllowlist": true)", R"(, "injectHosts": ["@"])"),
      "<host>", "<other>");
  add("inject-host-tls-excluded",
      masking(R"("tlsTerminate": {"excludeDomains": ["@"]}, )" + std::string(allowing), injecting), "<other>",
      "<host>");
  add("mask-reaches-repository-host", masking(ready, "@"), injecting, "").beside = {
      project, in_network(R"("allowedDomains": ["<other>"])")};
  add("mask-under-deny", in_sandbox(R"("credentials": {"envVars": [{"name": "@", "mode": "deny"}]})"),
      "OTHER_TOKEN", "API_TOKEN")
      .beside = {user, masking(ready, injecting)};
  rows.back().scopes = {project};
}

void add_hooks(Rows& rows) {
  const Group add{rows, "hook", {project}};
  add("hook-without-command", hook(for_bash, R"("type": "command"@)"), R"(, "command": "true")", "");
  add("hook-timeout-string", hook(for_bash, std::string(running) + R"(, "timeout": @)"), "30", R"("30")");
  add("hook-event-misspelt", hook(for_bash, running, "@"), "PreToolUse", "PreToolUsed");
  add("hook-outside-hooks", hook(for_bash, running).replace(2, 5, "@"), "hooks", "hook");
  add("hook-matcher-invalid", hook(R"("matcher": "@", )", running), "(Bash|Edit)", "(Bash|Edit");
  add("hook-matcher-lower-case", hook(R"("matcher": "@", )", running), "Bash", "bash");
  add("hook-script-missing",
      hook(for_bash, R"("type": "command", "command": "${CLAUDE_PROJECT_DIR}/.claude/@.sh")"), "guard",
      "gaurd");
}

void add_valid(Rows& rows) {
  const Group add{rows, "valid", {project}};
  const auto valid = [&](const char* kind, std::string text) {
    add(kind, "@", std::move(text), std::nullopt);
  };
  valid("byte-order-mark", "\uFEFF" + in_network(allowing));
  valid("crlf", "{\r\n\t\"sandbox\": {\"enabled\": true}\r\n}\r");
  valid("unknown-key", R"({"sandbox": {"enabled": true}, "settingOfALaterRelease": true})");
  valid("upper-case-host", in_network(R"("allowedDomains": ["API.<host>"])"));
  valid("deny-inside-wildcard",
        in_network(R"("allowedDomains": ["*.<host>"], "deniedDomains": ["admin.<host>"])"));
  valid("hook-without-matcher", hook("", running));
  valid("hook-star-matcher", hook(R"("matcher": "*", )", running));
  valid("hook-exec-form", hook(for_bash, R"("type": "command", "command": "sh", "args": ["-c", "true"])"));
  valid("hook-http", hook(for_bash, R"("type": "http", "url": "https://<host>/check")"));
}

}  // namespace file_fault_table

std::vector<SettingsFault> file_faults() {
  using namespace file_fault_table;
  Rows rows;
  for (const auto add : {add_syntax, add_types, add_keys, add_scopes, add_masks, add_hooks, add_valid})
    add(rows);
  return rows;
}

std::string settings_group_hint(const std::string& group) {
  static const std::map<std::string, std::string> hints{
      {"syntax",
       "Parse as strict JSON, and report repeated keys: Claude Code drops a file that does not parse."},
      {"type", "Check types and rule syntax: a wrong type drops the whole file, and a bad rule is skipped."},
      {"key", "Report keys that resemble a known one or belong in another block: Claude Code ignores them."},
      {"entry",
       "Accept NAME, *.NAME, dotted IPv4 and [IPv6] with an optional port; in injectHosts, bare IPv6 and no "
       "port."},
      {"scope",
       "Read all scopes together: some keys work only in user or managed settings, and some drop others' "
       "entries."},
      {"mask", "A mask needs tlsTerminate, and injectHosts that name allowed hosts."},
      {"hook",
       "Check that each handler loads, that its matcher can match a tool, and that its program exists."},
      {"valid", "Claude Code uses this file as it is written."}};
  return hints.at(group);
}

}  // namespace guardfuzz
