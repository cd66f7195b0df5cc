#pragma once

#include <memory>

#include "targets/sandbox/sandbox.hpp"

namespace guardfuzz {

// A sandbox whose network is the one in oracle/proxy/topology.hpp, with no route out. Whatever `spec` says,
// it has namespaces of its own; where those cannot be made this throws Error.
std::unique_ptr<Sandbox> make_test_network(SandboxSpec spec);

// The part of that which leads the topology's remote prefixes to listeners inside an isolated sandbox.
void route_test_network(Sandbox& sandbox);

// The system files with which a sandbox resolves these names, and no others.
std::map<std::string, std::string> resolver_files(const std::map<std::string, Strings>& names);

}  // namespace guardfuzz
