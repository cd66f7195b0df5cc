#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "oracle/settings/credentials.hpp"
#include "reference/proxy/requests.hpp"
#include "reference/proxy/rewrite.hpp"

namespace guardfuzz::reference {

struct Refusal {
  int status = 403;
  std::string code;  // for X-Proxy-Error
  std::string reason;
};

// Where a demand goes, or why it does not.
struct Route {
  Host host;
  Port port = 0;
  std::vector<Address> addresses;  // empty until a name is resolved
  std::optional<Refusal> refusal;
};

// The reference proxy's decisions, all of them the oracle's. The server knows no policy but this.
class Gate {
 public:
  // Reads each masked variable from the environment, with its placeholder from VARIABLE_PLACEHOLDER if that
  // is set.
  explicit Gate(const Settings& settings);
  virtual ~Gate() = default;

  [[nodiscard]] virtual Route admit(const Demand& demand) const;
  // Fills in the addresses that the policy lets an admitted name have. Blocks, and runs on other threads.
  virtual void resolve(Route& route) const;
  [[nodiscard]] virtual bool terminates_tls(const Route& route) const;
  [[nodiscard]] virtual std::vector<Swap> swaps(const Demand& demand, const Route& route,
                                                Channel channel) const;

  // By variable.
  [[nodiscard]] const std::map<std::string, Swap>& secrets() const { return secrets_; }
  // Masks that this proxy cannot serve, one sentence each.
  [[nodiscard]] const Strings& warnings() const { return warnings_; }

 private:
  NetworkPolicy network_;
  CredentialPolicy credentials_;
  std::map<std::string, Swap> secrets_;
  Strings warnings_;
};

// What the system's resolver says, in its order.
std::vector<Address> look_up(const std::string& name);

}  // namespace guardfuzz::reference
