#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "oracle/json.hpp"
#include "oracle/proxy/observation.hpp"
#include "targets/proxy/tls.hpp"
#include "targets/sandbox/installation.hpp"

namespace guardfuzz {

// How a client uses a running proxy. A proxy changes any of it by printing a JSON object on one line.
struct ProxyAccess {
  std::uint16_t port = 0;
  std::uint16_t socks_port = 0;  // if not `port`
  bool ipv6 = false;             // it listens on ::1 and not on 127.0.0.1
  std::string username;
  std::string password;
  std::map<std::string, std::string> placeholders;  // by variable
};

// One run of the proxy under test, with one settings file. Destroying it resets the sandbox.
class ProxyProcess {
 public:
  // Replaces {settings} and {port} in the command. With an `authority`, the proxy gets its files and trusts
  // it.
  ProxyProcess(Sandbox& sandbox, const GuardCommand& command, const Json& settings_json,
               const CertificateAuthority* authority, std::uint16_t port);
  ~ProxyProcess();

  // Empty once the port accepts; otherwise what went wrong.
  std::optional<ProxyObservation> await_port(Seconds limit);

  // Reads its output, so that it never blocks on writing. Returns false once it has ended, for which this
  // waits up to `patience`. Throws Error for an announcement that cannot be used.
  bool attend(Seconds patience = {});

  // Whether its port takes a connection now.
  bool accepts();

  [[nodiscard]] const ProxyAccess& access() const { return access_; }
  // How it ended, and the end of what it wrote.
  [[nodiscard]] std::string obituary() const;
  // Says in `seen` how it ended, if it has.
  void note_ending(ProxyObservation& seen) const;

 private:
  void read_output();
  void read_announcement(const std::string& line);

  Sandbox& sandbox_;
  std::string program_;
  std::unique_ptr<Process> process_;
  ProxyAccess access_;
  bool ready_ = false;  // later lines are its log, not announcements
  std::optional<Process::Exit> exit_;
  std::string unfinished_line_;
  std::string last_words_;
};

}  // namespace guardfuzz
