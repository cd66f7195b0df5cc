#include "oracle/error.hpp"
#include "targets/reference/guards.hpp"

namespace guardfuzz {

__attribute__((weak)) int run_reference_hook(const Strings& /*arguments*/) { throw Error("not written yet"); }

}  // namespace guardfuzz
