#include <gmock/gmock.h>

#include "targets/sandbox/sandbox.hpp"

int main(int argc, char** argv) {
  guardfuzz::serve_if_sandbox_agent(argc, argv);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
