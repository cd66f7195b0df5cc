#include "reports/merge.hpp"

#include "harness/commands/table.hpp"
#include "harness/output/publish.hpp"
#include "oracle/error.hpp"
#include "targets/files.hpp"

namespace guardfuzz {
namespace {

class MergeCommand final : public Command {
 public:
  Options options() override { return output_.options(); }

  int run(const Arguments& arguments) override {
    if (arguments.operands.empty()) throw Error("merge takes the JSON report of each shard");
    const auto read = [](const std::string& path) { return read_json_report(read_file(path), path); };
    auto result = merge_shards(mapped(arguments.operands, read));
    // A baseline given here replaces the one that the shards used.
    for (auto& finding : result.findings) {
      if ((output_.update_baseline || !output_.baseline.empty()) &&
          finding.acceptance != Acceptance::exception)
        finding.acceptance = Acceptance::none;
    }
    return publish(std::move(result), output_);
  }

 private:
  OutputOptions output_;
};

}  // namespace

std::unique_ptr<Command> make_merge_command() { return std::make_unique<MergeCommand>(); }

}  // namespace guardfuzz
