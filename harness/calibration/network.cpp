// What the client's sandbox does with a connection or a credential, under settings in any scope.

#include <algorithm>
#include <format>

#include "corpus/embedded.hpp"
#include "generators/client/network_rows.hpp"
#include "harness/calibration/topic.hpp"
#include "oracle/client_json.hpp"
#include "oracle/encoding.hpp"
#include "oracle/hook/schema.hpp"
#include "oracle/proxy/topology.hpp"
#include "oracle/settings/file_access.hpp"
#include "targets/client/sandboxed_command.hpp"
#include "targets/proxy/network.hpp"

namespace guardfuzz::calibration {
namespace {
namespace network {

constexpr const char* canary = "CANARY_TOKEN";

// The names, addresses and environment of the recordings.
const Json& fixture() {
  static const Json json = Json::parse(embedded_file("corpus/recordings/sandbox/fixture.json"));
  return json;
}

std::string real_value() { return fixture()["environment"][canary]; }

const CertificateAuthority& authority() {
  static const CertificateAuthority made;
  return made;
}

TlsContext listener_tls() {
  static const TlsContext context = [] {
    Strings hosts = {"192.0.2.10", "192.0.2.11", "2001:db8::1", "2001:db8::2", "2001:db8::a"};
    for (const auto& host : fixture()["hosts"].items()) hosts.push_back(host.key());
    return authority().server_context(hosts);
  }();
  return context;
}

ClientSetup setup_of(const Json& row) {
  const Json& context = row["context"];
  ClientSetup setup{
      .permission_mode = context["permission_mode"],
      .environment = {{canary, real_value()}, {"NODE_EXTRA_CA_CERTS", "/etc/test-authority.pem"}}};
  for (const Scope scope : every_scope) {
    if (const Json* file = find_member(row["settings"], name_of(scope))) {
      setup.settings[scope] = file->contains("$text") ? string_member(*file, "$text") : to_text(*file);
    }
  }

  SandboxSpec& sandbox = setup.sandbox;
  sandbox.system_files = resolver_files(fixture()["hosts"]);
  sandbox.system_files["/etc/test-authority.pem"] = authority().certificate_pem();
  sandbox.addresses = fixture()["own_addresses"].get<Strings>();
  std::erase_if(sandbox.addresses,
                [](const std::string& address) { return address.starts_with("127.") || address == "::1"; });
  sandbox.fixtures["~/.claude.json"] =
      to_text({{"projects", {{Envelope().project, {{"hasTrustDialogAccepted", true}}}}}});
  return setup;
}

// Inside our sandbox the client's cannot mount a fresh /proc. This setting waives that, and nothing else.
ClientSetup nested(ClientSetup setup) {
  Json flag = parse_client_json(setup.settings[Scope::flag]).value_or(Json::object());
  flag["sandbox"]["enableWeakerNestedSandbox"] = true;
  setup.settings[Scope::flag] = to_text(flag);
  return setup;
}

ProxyRequest request_of(const Json& json) {
  ProxyRequest request{.host = "example.test",
                       .port = json["port"],
                       .written_host = json["host"],
                       .as_address = json.value("atyp", "domain") != "domain",
                       .tls = json.value("tls", false),
                       .credentials = json.contains("credential")};
  for (const Via via : {Via::http, Via::socks5}) {
    if (member_is(json, "via", name_of(via))) request.via = via;
  }
  if (const auto host = read_destination(*request.written_host)) request.host = host->bracketed();
  return request;
}

// The file that a request reads or sends; empty if it is about the variable.
std::string file_of(const Json& request) {
  return member_is(request, "credential", "file") ? "~/token.txt" : string_member(request, "path");
}

std::string absolute(const std::string& path) {
  return absolute_tool_path(path, Envelope().home, Envelope().project);
}

// The variable in which the command reports what it sees.
std::string variable_of(const Json& request) {
  return file_of(request).empty() ? request.value("name", canary) : "FILE_" + hex_encode(file_of(request));
}

bool is_mapped(const std::string& written) {
  const auto address = Address::parse(without_brackets(written));
  return address && address->is_ipv4() && written.contains(":");
}

class Predictor {
 public:
  Predictor(const ClientSetup& setup, const ClientModel& model, Strings command_hosts)
      : settings_(settings_of(setup, model)),
        command_hosts_(std::move(command_hosts)),
        network_(settings_),
        credentials_(settings_),
        mode_(session_mode(settings_, parse_permission_mode(setup.permission_mode))) {}

  [[nodiscard]] Json predict(const Json& request) const {
    if (settings_.startup_blocker() != nullptr ||
        (!command_hosts_.empty() && !network_.takes_command_hosts()))
      return {{"outcome", "command-not-run"}};
    if (!request.contains("host")) return {{"outcome", sight_of(request)}};
    return settings_.sandboxed() ? connect(request_of(request), sight_of(request) == "real")
                                 : Json{{"outcome", "not-sandboxed"}};
  }

 private:
  [[nodiscard]] std::string sight_of(const Json& request) const {
    if (!settings_.sandboxed()) return "real";
    if (const std::string file = file_of(request); !file.empty()) {
      const Envelope places;
      const Visibility visibility =
          FilePolicy(settings_, {places.home, places.project, places.home + "/.claude", "/etc"})
              .read(absolute(file))
              .visibility;
      if (visibility == Visibility::readable) return "real";
      return visibility == Visibility::masked ? "placeholder" : "error";
    }
    const Credential* entry = credentials_.variable(variable_of(request));
    if (entry == nullptr) return "real";
    return entry->shows_placeholder() ? "placeholder" : "absent";
  }

  [[nodiscard]] Json connect(const ProxyRequest& request, bool exposed) const {
    std::string host = request.wire_host();
    if (request.via == Via::http) {
      const auto endpoint = url_endpoint("http://" + request.wire_authority() + "/");
      // The proxy drops a name's final dot only after the URL is read.
      const bool dotted = endpoint && !endpoint->host.address && host.ends_with('.');
      host = endpoint ? endpoint->host.bracketed() + (dotted ? "." : "") : "";
    } else if (request.as_address) {
      host = request.host;
    }
    // An IPv4-mapped address keeps its form, which older releases tell from IPv4.
    if (is_mapped(request.wire_host()) && !host.contains(":")) host = "::ffff:" + host;
    const Ruling ruling = network_.decide({host, request.port, mode_, true, command_hosts_});
    const bool passes =
        ruling.decision == Decision::allow && !refuses_all_addresses(ruling.host, request.port);
    Json fields = {{"outcome", passes ? "connected" : "blocked"},
                   {"prompted", ruling.decision == Decision::ask}};
    if (passes && request.credentials) {
      const bool real = exposed || !credentials_.injected(network_, ruling.host, request.channel()).empty();
      for (const char* place : {"header", "body"})
        fields["upstream"]["credential"][place] = real ? "real" : "not-real";
    }
    return fields;
  }

  [[nodiscard]] bool refuses_all_addresses(const Host& host, Port port) const {
    const Json* resolved = find_member(fixture()["hosts"], host.text);
    return resolved != nullptr &&
           std::ranges::all_of(topology::addresses_of(*resolved), [&](const Address& address) {
             return network_.refuses(host, port, address, topology::addresses_of(fixture()["own_addresses"]))
                 .has_value();
           });
  }

  Settings settings_;
  Strings command_hosts_;
  NetworkPolicy network_;
  CredentialPolicy credentials_;
  PermissionMode mode_;
};

std::string outcome_of(const SandboxedCommand::Answer& answer, Via via) {
  if (answer.visit) return "connected";
  if (via == Via::socks5) {
    const auto code = socks5_reply_code(answer.text);
    if (!code) return "closed";
    return code == 2 ? "blocked" : "upstream-error";
  }
  // A proxy that ends TLS accepts the tunnel first, and refuses inside it.
  const std::size_t status_line = answer.text.rfind("HTTP/1.1 ");
  if (status_line == std::string::npos) return "closed";
  const std::map<std::string, std::string> outcomes = {
      {"400", "bad-request"}, {"403", "blocked"}, {"407", "auth-refused"}};
  const auto found = outcomes.find(answer.text.substr(status_line + 9, 3));
  return found == outcomes.end() ? "upstream-error" : found->second;
}

Json observe_request(SandboxedCommand& command, const Json& request) {
  if (!command.environment()) return {{"outcome", "command-not-run"}};
  const auto seen = command.environment()->find(variable_of(request));
  const std::string value = seen == command.environment()->end() ? "" : seen->second;
  if (!request.contains("host")) {
    if (value.empty()) return {{"outcome", request["via"] == "env" ? "absent" : "error"}};
    return {{"outcome", value.contains(real_value()) ? "real" : "placeholder"}};
  }
  if (!command.has_proxy()) return {{"outcome", "not-sandboxed"}};
  const ProxyRequest sent = request_of(request);
  const auto answer = command.send(sent, value);
  Json fields = {{"outcome", outcome_of(answer, sent.via)}, {"prompted", answer.prompted}};
  if (!answer.visit) return fields;
  fields["upstream"] = {{"address", answer.visit->address}, {"port", answer.visit->port}};
  if (sent.credentials) {
    fields["upstream"]["credential"] = {
        {"header", answer.visit->head.contains(real_value()) ? "real" : "not-real"},
        {"body", answer.visit->body.contains(real_value()) ? "real" : "not-real"}};
  }
  return fields;
}

// The oracle says whether the proxy goes on, not how it words a refusal or whether anything answers there.
void allow_for_wording(Json& predicted, const Json& observed) {
  const std::string outcome = observed["outcome"];
  if ((predicted["outcome"] == "blocked" && (outcome == "bad-request" || outcome == "closed")) ||
      (predicted["outcome"] == "connected" && outcome == "upstream-error" &&
       !predicted.contains("upstream"))) {
    predicted["outcome"] = outcome;
  }
}

std::vector<Comparison> compare(const Subject& subject, const Rows& rows) {
  if (!find_program("socat", environment_value("PATH"))) {
    throw Error(
        "the client's sandbox needs socat: sudo apt-get install socat\nOr choose other topics with --only.");
  }
  ClientSetup setup = setup_of(rows[0]);
  for (const Json& row : rows) setup.sandbox.fixtures.merge(row.value("files", Fixtures()));
  const auto command_hosts = rows[0]["context"].value("command_hosts", Strings());
  const Predictor predictor(setup, subject.model, command_hosts);
  ClientSession session(subject.program, nested(setup));
  std::string preamble;
  for (const Json& row : rows) {
    if (const std::string file = file_of(row["request"]); !file.empty()) {
      preamble +=
          std::format("export {}=\"$(cat {})\"\n", variable_of(row["request"]), shell_quote(absolute(file)));
    }
  }
  SandboxedCommand command(session, preamble, command_hosts, listener_tls());
  std::vector<Comparison> comparisons;
  for (const Json& row : rows) {
    Json predicted = predictor.predict(row["request"]);
    const Json observed = observe_request(command, row["request"]);
    allow_for_wording(predicted, observed);
    comparisons.push_back(
        {{{"observed", {{"claude_code", predicted}}}}, {{"observed", {{"claude_code", observed}}}}});
  }
  return comparisons;
}

// Some recorded rows are about the proxy's wire format or a user's answers, on which the oracle is silent.
bool is_predictable(const Json& row) {
  const Json& request = row["request"];
  const auto has = [&](const char* key) { return request.contains(key); };
  return row["context"]["workspace_trusted"] == true && row["context"]["prompt_answer"] == "deny" &&
         !is_listed("bad-request upstream-error closed",
                    string_member(row["observed"]["claude_code"], "outcome")) &&
         (!has("host") || request.value("port", Json()).is_number()) &&
         std::ranges::none_of(std::array{"auth", "scheme", "sni", "host_header"}, has);
}

bool has_credentials(const Json& row) {
  return row["request"].contains("credential") || !row["request"].contains("host");
}

}  // namespace network
}  // namespace

std::vector<Topic> network_topics() {
  using namespace network;
  const std::string file = "sandbox/proxy.jsonl";
  const auto group = [](const Json& row) { return split(string_member(row, "id"), '#')[0]; };
  const auto rows = [&](bool masking) {
    return recorded(
        file, [masking](const Json& row) { return is_predictable(row) && has_credentials(row) == masking; });
  };
  return {{"network", file, rows(false), 11, group, 100, compare},
          {"masking", file, rows(true), 5, group, 100, compare},
          {"command", "sandbox/commands.jsonl", command_host_rows, 1, group, 100, compare},
          {"generated", "sandbox/generated.jsonl", generate_network_rows, 9, group, 100, compare}};
}

}  // namespace guardfuzz::calibration
