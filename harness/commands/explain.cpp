#include <ifaddrs.h>
#include <netinet/in.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "harness/audit/rule_secrets.hpp"
#include "harness/cli/session_options.hpp"
#include "harness/commands/commands.hpp"
#include "oracle/error.hpp"
#include "oracle/js_regex.hpp"
#include "oracle/json_lines.hpp"
#include "oracle/permissions/explanation.hpp"
#include "oracle/settings/entry_diagnosis.hpp"
#include "oracle/settings/explanation.hpp"
#include "reports/explanation_text.hpp"
#include "targets/files.hpp"
#include "targets/process/descriptor.hpp"

namespace guardfuzz {
namespace explain_command {

constexpr Port https_port = 443;

std::vector<Address> interface_addresses() {
  ifaddrs* first = nullptr;
  checked(::getifaddrs(&first), "list this machine's addresses");
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> owner(first, ::freeifaddrs);
  std::vector<Address> addresses;
  for (const auto* item = first; item != nullptr; item = item->ifa_next) {
    const int family = item->ifa_addr == nullptr ? AF_UNSPEC : item->ifa_addr->sa_family;
    if (family == AF_INET)
      addresses.emplace_back(ntohl(reinterpret_cast<sockaddr_in*>(item->ifa_addr)->sin_addr.s_addr));
    if (family == AF_INET6)
      addresses.emplace_back(
          std::bit_cast<Address::Bytes>(reinterpret_cast<sockaddr_in6*>(item->ifa_addr)->sin6_addr));
  }
  return addresses;
}

Option address_option(std::string name, std::string help, std::vector<Address>& target) {
  const auto add = [&target](const std::string& list) {
    for (const auto& text : split(list, ',')) {
      const auto address = Address::parse(without_brackets(trim(text)));
      if (!address) throw Error("'{}' is not an IP address", text);
      target.push_back(*address);
    }
  };
  return {std::move(name), "ADDRESS", std::move(help), add, {Trait::repeatable}};
}

bool looks_like_path(std::string_view text) {
  if (text.starts_with('.') && text.contains(":")) return false;
  const auto slash = text.find('/');
  return text.find_first_of("/~.") == 0 ||
         (slash != std::string_view::npos && text.find_first_of(".:") > slash && !text.contains(":"));
}

bool looks_like_variable(const std::string& text) {
  return text.starts_with('$') || (std::isupper(static_cast<unsigned char>(text.front())) != 0 &&
                                   text == to_upper(text) && text.find_first_of(".:") == std::string::npos);
}

// A file's name may hold spaces too, so a path counts as a command only if it has an option and does not
// exist.
bool looks_like_command(const std::string& text) {
  if (std::error_code ignored; text.find_first_of("/~.") == 0)
    return text.contains(" -") && !fs::exists(text, ignored);
  return js_search(text.contains("://") ? R"(\s)" : R"([\s;|&<>()`"'])", text);
}

std::string real_path(const std::string& path) {
  std::error_code unreadable;
  const auto target = fs::weakly_canonical(path, unreadable);
  return unreadable ? path : target.string();
}

ToolCall parse_call(const std::string& text) {
  const Json call = parse_json_file(text, "--call");
  const Json* input = find_member(call, "tool_input");
  if (string_member(call, "tool_name").empty() || input == nullptr || !input->is_object())
    throw Error(R"(--call takes {{"tool_name": "NAME", "tool_input": {{...}}}})");
  return {call["tool_name"], *input};
}

std::pair<std::string, Port> split_destination(const std::string& text) {
  if (text.contains("://")) {
    const auto endpoint = url_endpoint(text);
    if (!endpoint || endpoint->port == 0)
      throw Error("{} is not a URL with a host and a port", shown_entry(text));
    return {endpoint->host.bracketed(), endpoint->port};
  }
  if (is_ambiguous_entry(text) && !text.contains("@")) {
    const auto readings = intended_patterns(text);
    if (readings.size() != 1) throw Error("{} is ambiguous; write IPv6 as [ADDRESS]:PORT", shown_entry(text));
    return {readings[0].host, readings[0].port == 0 ? https_port : readings[0].port};
  }
  const auto colon = text.rfind(':');
  if (colon == std::string::npos || text.ends_with(']')) return {text, https_port};
  const auto port = parse_port(text.substr(colon + 1));
  if (!port || colon == 0) throw Error("{} is not HOST:PORT with a port from 1 to 65535", shown_entry(text));
  return {text.substr(0, colon), *port};
}

class ExplainCommand final : public Command {
 public:
  Options options() override {
    const auto set_report = [this](const std::string& text) {
      if (!text.starts_with("json=") || text == "json=")
        throw Error("explain writes only json=PATH or json=-");
      reports_.push_back(text.substr(text.find('=') + 1));
    };
    Options table{
        text_option("bash", "COMMAND", "ask what permission rules decide about this command; it is not run",
                    command_),
        text_option("call", "JSON", R"(the same for any call: {"tool_name": ..., "tool_input": ...})", call_),
        mode_option(question_.mode),
        address_option("resolves-to", "an address of the name; nothing is looked up", question_.resolves_to),
        address_option("own-address", "an address of the machine (default: this one's)",
                       question_.own_addresses),
        switch_option("upstream-proxy", "connections leave through another proxy", question_.upstream_proxy),
        list_option("command-host", "ENTRY", "a host that the command names, in auto mode",
                    question_.command_hosts),
        {"no-prompt", "", "nobody can be asked, as in `claude -p`",
         [this](const std::string&) { question_.can_prompt = false; }},
        switch_option("web-fetch", "ask about the WebFetch tool, not a sandboxed command",
                      question_.web_fetch),
        text_option("path", "PATH", "ask about this file, in place of a destination", path_, {Trait::path}),
        text_option("variable", "NAME", "ask about this environment variable", variable_),
        {"report",
         "json=PATH",
         "write the answer as JSON; - is standard output",
         set_report,
         {Trait::repeatable, Trait::path_after_equals}}};
    table.append_range(scopes_.options());
    return table;
  }

  int run(const Arguments& arguments) override {
    const auto subjects =
        arguments.operands.size() +
        std::ranges::count_if(Strings{path_, variable_, command_, call_}, std::not_fn(&std::string::empty));
    const std::string operand(arguments.operands.empty() ? "" : trim(arguments.operands[0]));
    if (subjects != 1 || (operand + path_ + variable_ + command_ + call_).empty())
      throw Error("explain takes one HOST:PORT, URL, path or variable, or --bash COMMAND or --call JSON");
    if (looks_like_command(operand))
      throw Error("that is no host, file or variable; for a command, use --bash COMMAND");
    if (std::error_code ignored;
        !looks_like_path(operand) && !operand.contains(":") && fs::is_regular_file(operand, ignored))
      throw Error("{0} may be a file or a host; write ./{0} or {0}:443", operand);
    if (looks_like_path(operand)) {
      path_ = operand;
    } else if (!operand.empty() && looks_like_variable(operand)) {
      variable_ = operand;
    }
    const auto answer = Json::parse(with_rule_secrets_masked(to_text(ask(as_run(scopes_.load()), operand))));
    for (const auto& path : reports_) {
      if (path != "-") write_file(path, to_text(answer, 2) + "\n");
    }
    const bool as_json = std::ranges::contains(reports_, "-");
    write_all(STDOUT_FILENO, as_json ? to_text(answer, 2) + "\n" : explanation_text(answer),
              "write the answer");
    return 0;
  }

 private:
  [[nodiscard]] permissions::Session session() const {
    return {scopes_.folders(), question_.mode, true, real_path};
  }

  Json ask_about_call(const Settings& settings) const {
    const permissions::Defences defences(settings, session());
    Json answer = permissions::explain_call(
        defences, call_.empty() ? ToolCall{"Bash", {{"command", command_}}} : parse_call(call_),
        load_hooks(settings).handlers);
    if (!question_.can_prompt && answer["decision"] == "ask") {
      answer["decision"] = name_of(Decision::deny);
      answer["reason"] = string_member(answer, "reason") + ", and nobody can be asked";
    }
    return answer;
  }

  [[nodiscard]] Json with_routes(Json answer, const Settings& settings, const std::string& command,
                                 const std::string& path = "") const {
    if (answer["sandboxed"] == true && answer["decision"] == "deny")
      permissions::add_open_routes(answer, {settings, session()}, command, path);
    return answer;
  }

  Json ask(const Settings& settings, const std::string& destination) {
    if (!command_.empty() || !call_.empty()) return ask_about_call(settings);
    if (!variable_.empty()) {
      std::erase_if(variable_, [](char c) { return c == '$' || c == '{' || c == '}'; });
      const std::string name = variable_.substr(0, variable_.find('='));
      return with_routes(explain_variable(settings, name), settings, "printenv " + shell_quote(name));
    }
    if (!path_.empty()) {
      const auto folders = scopes_.folders();
      if (path_ == "~" || path_.starts_with("~/")) path_.replace(0, 1, folders.home.string());
      const auto path = fs::absolute(path_).lexically_normal();
      return with_routes(explain_path(settings, folders, path, real_path(path)), settings,
                         "cat " + shell_quote(path.string()), path);
    }
    std::tie(question_.host, question_.port) = split_destination(destination);
    if (question_.own_addresses.empty() && !question_.resolves_to.empty())
      question_.own_addresses = interface_addresses();
    return explain_connection(settings, question_);
  }

  ScopeOptions scopes_;
  ConnectionQuestion question_;
  std::string path_, variable_, command_, call_;
  Strings reports_;
};

}  // namespace explain_command

std::unique_ptr<Command> make_explain_command() {
  return std::make_unique<explain_command::ExplainCommand>();
}

}  // namespace guardfuzz
