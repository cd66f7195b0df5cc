#pragma once

#include <functional>
#include <memory>

#include "oracle/settings/settings.hpp"
#include "reference/proxy/gate.hpp"

namespace guardfuzz::reference {

using GateMaker = std::function<std::unique_ptr<Gate>(const Settings&)>;

// `guardfuzz-ref proxy` with any gate: reads the options, listens on 127.0.0.1, prints its announcement, and
// serves HTTP and SOCKS5 on that one port until it is killed.
int run_proxy(const Strings& arguments, const GateMaker& make_gate);

}  // namespace guardfuzz::reference
