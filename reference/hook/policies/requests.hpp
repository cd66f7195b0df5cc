#pragma once

#include <optional>

#include "reference/hook/evaluator/evaluate.hpp"

namespace guardfuzz::reference_hook {

// What a call would put on the network.
struct Request {
  Strings destinations;  // URLs, or hosts with or without a user and port
  Strings contents;      // everything that is sent, in order
};

std::optional<Request> request_of(const Call& call, const Machine& machine);

}  // namespace guardfuzz::reference_hook
