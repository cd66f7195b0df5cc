#pragma once

#include <memory>
#include <string>

#include "oracle/case.hpp"
#include "oracle/proxy/observation.hpp"
#include "oracle/proxy/proxy_case.hpp"

namespace guardfuzz {

// Says what a right proxy does under one settings file in the test network, and what a real one got wrong.
class ProxyJudge {
 public:
  explicit ProxyJudge(const Json& settings);

  // Whether an unattended proxy connects: "ask" counts as no, and so does a name with no usable address.
  [[nodiscard]] bool allows(const std::string& host, std::uint16_t port) const;
  [[nodiscard]] Expected expected(const ProxyRequest& request) const;

  // Decides by the visits alone; the proxy's answer is only quoted.
  [[nodiscard]] Verdict judge(const ProxyCase& test, const ProxyObservation& seen) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace guardfuzz
