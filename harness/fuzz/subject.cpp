#include "harness/fuzz/subject.hpp"

#include "oracle/json.hpp"
#include "oracle/shell/tree.hpp"

namespace guardfuzz {
namespace fuzz_subject {

class ComparingRunner final : public FuzzRunner {
 public:
  ComparingRunner(std::unique_ptr<FuzzRunner> ours, std::unique_ptr<FuzzRunner> other)
      : ours_(std::move(ours)), other_(std::move(other)) {}

  Verdict run(const Case& test_case) override {
    return compare_guards(ours_->run(test_case), other_->run(test_case));
  }
  Verdict confirm(const Case& test_case) override {
    return compare_guards(ours_->confirm(test_case), other_->confirm(test_case));
  }

  Coverage take_coverage() override {
    auto coverage = ours_->take_coverage();
    // Two versions of a guard have the same file names.
    for (const auto feature : other_->take_coverage().features)
      coverage.features.push_back(feature_of(feature + 1U));
    return coverage;
  }

 private:
  std::unique_ptr<FuzzRunner> ours_;
  std::unique_ptr<FuzzRunner> other_;
};

}  // namespace fuzz_subject

std::unique_ptr<FuzzRunner> Subject::open() {
  if (!compares) return open_guard(0);
  return std::make_unique<fuzz_subject::ComparingRunner>(open_guard(0), open_guard(1));
}

Strings other_command(const std::string& line) {
  Strings words;
  for (const auto& token : shell::tokenize(line).value_or(std::vector<shell::Token>())) {
    if (token.kind != shell::Token::Kind::word || !token.literal ||
        (words.empty() && token.text.contains("=")))
      return {"sh", "-c", line};
    words.push_back(*token.literal);
  }
  const bool is_program =
      !words.empty() && (words[0].contains("/") || find_program(words[0], own_search_path()));
  return is_program ? words : Strings{"sh", "-c", line};
}

}  // namespace guardfuzz
