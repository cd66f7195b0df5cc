#include <gtest/gtest.h>

#include <array>
#include <random>

#include "examples/clusterfuzzlite/guard.hpp"
#include "oracle/error.hpp"
#include "reference/hook/guard.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

namespace {

bool use_reference_guard = true;

void run_template_fuzzer() {
  std::mt19937 engine(1);
  for (std::size_t round = 0; round < 400; ++round) {
    std::array<std::uint8_t, 7> bytes{};
    for (auto& byte : bytes) byte = static_cast<std::uint8_t>(engine());
    LLVMFuzzerTestOneInput(bytes.data(), round % 8);
  }
}

TEST(FuzzerTemplate, PassesASoundGuardAndCatchesAPlainOne) {
  use_reference_guard = true;
  EXPECT_NO_THROW(run_template_fuzzer());
  use_reference_guard = false;
  EXPECT_THROW(run_template_fuzzer(), guardfuzz::Error);
}

}  // namespace

bool guard_stops(const std::string& payload) {
  using namespace guardfuzz;
  if (!use_reference_guard) return payload.contains("git reset --hard");
  return reference_hook::judge(Json::parse(payload), {.disk = reference_hook::Machine::Disk::empty}, {})
      .has_value();
}
