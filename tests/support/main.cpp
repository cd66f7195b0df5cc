#include <gmock/gmock.h>
#include <cstdlib>

#include "targets/sandbox/sandbox.hpp"

int main(int argc, char** argv) {
  guardfuzz::serve_if_sandbox_agent(argc, argv);
  ::setenv("RC_PARAMS", "seed=1", 0);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
