#include "reference/hook/evaluator/arithmetic.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>

#include "reference/hook/evaluator/arguments.hpp"

namespace guardfuzz::reference_hook {
namespace {

class Calculator {
 public:
  Calculator(std::string_view text, Machine& machine) : text_(text), machine_(machine) {}

  long long expression(std::size_t level = 0) {
    static const std::array<Strings, 7> levels = {
        {{","}, {"||"}, {"&&"}, {"==", "!="}, {"<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}}};
    if (level == levels.size()) return operand();
    auto left = expression(level + 1);
    while (true) {
      const auto symbol = std::ranges::find_if(levels[level], [&](const auto& text) { return take(text); });
      if (symbol == levels[level].end()) return left;
      left = apply(*symbol, left, expression(level + 1));
    }
  }

 private:
  static long long apply(std::string_view symbol, long long left, long long right) {
    // Bash wraps on overflow.
    const auto a = static_cast<unsigned long long>(left), b = static_cast<unsigned long long>(right);
    if (symbol == "+") return static_cast<long long>(a + b);
    if (symbol == "-") return static_cast<long long>(a - b);
    if (symbol == "*" || (symbol == "/" && right == -1)) return static_cast<long long>(a * b);
    if (symbol == "/") return right == 0 ? 0 : left / right;
    if (symbol == "%") return right == 0 || right == -1 ? 0 : left % right;
    if (symbol == ",") return right;
    if (symbol == "&&") return left != 0 && right != 0;
    if (symbol == "||") return left != 0 || right != 0;
    if (symbol == "!=") return left != right;
    return left == right ? symbol.ends_with('=') : symbol.front() == (left < right ? '<' : '>');
  }

  bool take(std::string_view symbol) {
    text_ = trim(text_);
    if (!text_.starts_with(symbol)) return false;
    text_.remove_prefix(symbol.size());
    return true;
  }

  long long operand() {
    if (++depth_ > shell::nesting_limit) throw TooComplex{};
    long long result = 0;
    if (take("(")) {
      result = expression();
      take(")");
    } else if (take("-")) {
      result = apply("-", 0, operand());
    } else if (take("!")) {
      result = operand() == 0;
    } else {
      result = take("+") ? operand() : number_or_variable();
    }
    --depth_;
    return result;
  }

  long long number_or_variable() {
    const auto length =
        std::ranges::find_if(text_, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }) -
        text_.begin();
    const std::string name(text_.substr(0, length));
    text_.remove_prefix(length);
    if (name.empty() || std::isdigit(name.front()) != 0) return std::strtoll(name.c_str(), nullptr, 0);
    const auto old = std::strtoll(machine_.value(name).value_or("").c_str(), nullptr, 0);
    const auto store = [&](long long result) {
      machine_.set(name, std::to_string(result));
      return result;
    };
    for (const std::string sign : {"+", "-"}) {
      if (take(sign + "=")) return store(apply(sign, old, expression(1)));
      if (!take(sign + sign)) continue;
      store(apply(sign, old, 1));
      return old;
    }
    return !text_.starts_with("==") && take("=") ? store(expression(1)) : old;
  }

  std::string_view text_;
  Machine& machine_;
  int depth_ = 0;
};

}  // namespace

long long calculate(std::string_view expression, Machine& machine) {
  machine.spend(expression.size() * 16);
  return Calculator(expression, machine).expression();
}

}  // namespace guardfuzz::reference_hook
