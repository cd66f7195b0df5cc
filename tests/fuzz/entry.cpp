#include <cstdint>

#include "tests/fuzz/fuzz_target.hpp"

// Compiled once for each target, with FUZZ_TARGET set to its name.
namespace guardfuzz::fuzzing {
Check FUZZ_TARGET;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  guardfuzz::fuzzing::FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  return 0;
}
