#include <format>
#include <iostream>

#include "generators/hook/transform.hpp"
#include "harness/commands/table.hpp"
#include "oracle/error.hpp"

namespace guardfuzz {
namespace {

void list_seeds() {
  for (const auto& suite : suite_names()) {
    for (const auto& seed : suite_seeds(suite, {})) {
      std::cout << std::format("{:<36} {:<5} {}\n", seed.id, name_of(seed.expected),
                               gist_of(HookInput{action_of(seed.call)}, 200));
    }
  }
}

void list_transforms() {
  for (const auto& transform : hook_transforms())
    std::cout << std::format("{:<34} {:<10} {}\n", transform.name, name_of(transform.level), transform.hint);
}

class ListCommand final : public Command {
 public:
  Options options() override { return {}; }

  int run(const Arguments& arguments) override {
    const auto what = join(arguments.operands, " ");
    if (!what.empty() && what != "seeds" && what != "transforms")
      throw Error("list takes seeds or transforms");
    if (what != "transforms") list_seeds();
    if (what.empty()) std::cout << '\n';
    if (what != "seeds") list_transforms();
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> make_list_command() { return std::make_unique<ListCommand>(); }

}  // namespace guardfuzz
