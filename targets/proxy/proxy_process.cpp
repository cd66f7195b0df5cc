#include "targets/proxy/proxy_process.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <format>

#include "oracle/crash.hpp"
#include "oracle/error.hpp"
#include "oracle/json.hpp"
#include "oracle/proxy/topology.hpp"
#include "oracle/settings/file.hpp"
#include "targets/process/interrupt.hpp"

namespace guardfuzz {
namespace {

constexpr std::size_t proxy_read_size = std::size_t{256} << 10U;
constexpr std::size_t proxy_words_kept = 1500;

void keep_end(std::string& text, std::size_t size) {
  if (text.size() > size) text.erase(0, text.size() - size);
}

std::uint16_t announced_port(const Json& announcement, const char* key, std::uint16_t otherwise) {
  if (!announcement.contains(key)) return otherwise;
  const Json& port = announcement[key];
  if (!port.is_number_unsigned() || port == 0 || port > 65535) {
    throw Error("the proxy announced {} as its \"{}\"; that must be a number from 1 to 65535",
                printable(to_text(port)), key);
  }
  return port.get<std::uint16_t>();
}

}  // namespace

ProxyProcess::ProxyProcess(Sandbox& sandbox, const GuardCommand& command, const Json& settings_json,
                           const CertificateAuthority* authority, std::uint16_t port)
    : sandbox_(sandbox), program_(command.argv.at(0)) {
  Launch launch = command.launch_in(sandbox);
  const fs::path settings = sandbox.home() / shared_settings_path;
  for (std::string& word : launch.argv) {
    if (word.contains("{port}")) access_.port = port;
    word = replace_all(replace_all(word, "{port}", std::to_string(port)), "{settings}", settings.string());
  }
  for (const topology::Secret& secret : topology::secrets) {
    launch.environment[secret.variable] = secret.value;
    launch.environment[std::string(secret.variable) + "_PLACEHOLDER"] = secret.placeholder;
    access_.placeholders[secret.variable] = secret.placeholder;
  }
  Fixtures files{{settings.string(), to_text(settings_json, 2) + "\n"}};
  if (authority != nullptr) {
    files[topology::ca_certificate_path] = authority->certificate_pem();
    files[topology::ca_key_path] = authority->key_pem();
    launch.environment["SSL_CERT_FILE"] = topology::ca_certificate_path;
    launch.environment["NODE_EXTRA_CA_CERTS"] = topology::ca_certificate_path;
  }
  sandbox.put(files);
  process_ = sandbox.start(launch);
}

ProxyProcess::~ProxyProcess() {
  process_.reset();
  try {
    sandbox_.reset();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the sandbox's next use reports it
  }
}

std::optional<ProxyObservation> ProxyProcess::await_port(Seconds limit) {
  using Ending = ProxyObservation::Ending;
  const auto start = std::chrono::steady_clock::now();
  for (Seconds waited{}; waited < limit; waited = std::chrono::steady_clock::now() - start) {
    if (!attend(std::clamp(waited / 10, Seconds(0.001), Seconds(0.02)))) {
      if (exit_->ending == Observation::Ending::not_started)
        throw Error("{}", start_failure(program_, errno_text(exit_->code)));
      const bool killed = exit_->ending == Observation::Ending::signalled;
      ProxyObservation seen{.ending = killed ? Ending::crashed : Ending::not_started};
      note_ending(seen);
      return seen;
    }
    if (access_.port == 0) continue;
    for (const bool ipv6 : {false, true}) {
      access_.ipv6 = ipv6;
      if (!accepts()) continue;
      read_output();
      ready_ = true;
      return std::nullopt;
    }
  }
  const std::string missed = access_.port == 0
                                 ? R"(its command has no {port}, and it printed no line {"port": N})"
                                 : std::format("it did not open port {} on loopback", access_.port);
  return ProxyObservation{
      .ending = Ending::hung,
      .process = std::format("{} within {:g} seconds{}", missed, limit.count(), obituary())};
}

bool ProxyProcess::attend(Seconds patience) {
  throw_if_interrupted();
  if (!exit_ && process_->has_ended(patience)) exit_ = process_->wait();
  read_output();
  return !exit_;
}

std::string ProxyProcess::obituary() const {
  std::string text;
  if (exit_) {
    const bool killed = exit_->ending == Observation::Ending::signalled;
    text = std::format("it {} {}", killed ? "was killed by signal" : "exited with status", exit_->code);
  }
  if (!trim(last_words_).empty()) text += ": " + valid_utf8(trim(last_words_));
  return text;
}

void ProxyProcess::note_ending(ProxyObservation& seen) const {
  seen.process += obituary();
  if (exit_) (exit_->ending == Observation::Ending::signalled ? seen.signal : seen.exit_code) = exit_->code;
}

void ProxyProcess::read_output() {
  const std::string out = receive_waiting(process_->out, proxy_read_size);
  last_words_ += out + receive_waiting(process_->err, proxy_read_size);
  keep_end(last_words_, proxy_words_kept);
  Strings lines = split(unfinished_line_ + out, '\n');
  unfinished_line_ = lines.back();
  keep_end(unfinished_line_, proxy_read_size);
  lines.pop_back();
  for (const std::string& line : lines) read_announcement(line);
}

void ProxyProcess::read_announcement(const std::string& line) try {
  if (ready_ || !trim(without_bom(line)).starts_with('{')) return;
  const Json announcement = Json::parse(line, nullptr, false);
  if (!announcement.is_object()) return;
  if (access_.port == 0) access_.port = announced_port(announcement, "port", 0);
  access_.socks_port = announced_port(announcement, "socks_port", access_.socks_port);
  access_.username = announcement.value("username", access_.username);
  access_.password = announcement.value("password", access_.password);
  const Json placeholders = announcement.value("placeholders", Json::object());
  for (const auto& [variable, text] : placeholders.items()) {
    access_.placeholders[variable] = text.get<std::string>();
  }
} catch (const Json::type_error&) {
  throw Error(R"(the proxy's announcement needs text for "username", "password" and each of "placeholders")");
}

bool ProxyProcess::accepts() {
  const bool ipv6 = access_.ipv6;
  const Descriptor socket = sandbox_.open_socket(ipv6 ? AF_INET6 : AF_INET, SOCK_STREAM);
  const sockaddr_in four{AF_INET, htons(access_.port), {htonl(INADDR_LOOPBACK)}};
  const sockaddr_in6 six{AF_INET6, htons(access_.port), 0, in6addr_loopback};
  return (ipv6 ? ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&six), sizeof six)
               : ::connect(socket.get(), reinterpret_cast<const sockaddr*>(&four), sizeof four)) == 0;
}

}  // namespace guardfuzz
