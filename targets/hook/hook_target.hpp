#pragma once

#include "targets/hook/setup.hpp"
#include "targets/target.hpp"

namespace guardfuzz {

// The user's PreToolUse hooks. A verdict's evidence is that of the handler that decided.
class HookTarget final : public Target {
 public:
  // `setup` must outlive the target and its runners.
  explicit HookTarget(const HookSetup& setup, LauncherMaker make_launcher = {})
      : setup_(setup), make_launcher_(std::move(make_launcher)) {}

  std::unique_ptr<Runner> open() override;

 private:
  const HookSetup& setup_;
  LauncherMaker make_launcher_;
};

}  // namespace guardfuzz
