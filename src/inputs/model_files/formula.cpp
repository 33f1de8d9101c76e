#include "inputs/model_files/formula.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/util/error.hpp"
#include "base/util/text.hpp"
#include "base/util/value.hpp"

namespace gfxstack::model_files {
namespace {

class FormulaReader {
 public:
  FormulaReader(std::string_view formula, const Variables& variables)
      : formula_(formula), rest_(formula), variables_(variables) {}

  double whole() {
    const double value = sum(0);
    if (!util::trim(rest_).empty()) fail("has text after its end");
    return value;
  }

 private:
  [[noreturn]] void fail(std::string_view problem) const {
    throw util::FormatError(fmt::format("the formula '{}' {}", formula_, problem));
  }

  bool take(char sign) {
    rest_ = util::trim(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  double sum(std::size_t depth) {
    double value = product(depth);
    while (take('+')) value += product(depth);
    return value;
  }

  double product(std::size_t depth) {
    for (double value = factor(depth);;) {
      if (take('*')) {
        value *= factor(depth);
        continue;
      }
      if (!take('/')) return value;
      const double divisor = factor(depth);
      if (divisor == 0) fail("divides by zero");
      value = std::floor(value / divisor);
    }
  }

  double factor(std::size_t depth) {
    if (depth < util::kMaxNesting && take('(')) {
      const double value = sum(depth + 1);
      if (!take(')')) fail("lacks a closing parenthesis");
      return value;
    }
    const std::string_view word = rest_.substr(0, rest_.find_first_of(" +*/()"));
    rest_.remove_prefix(word.size());
    if (const auto number = util::parse_unsigned(word)) return static_cast<double>(*number);
    const auto found = variables_.find(word);
    if (found == variables_.end()) fail(fmt::format("has '{}', which is neither a number nor a known size", word));
    return found->second;
  }

  std::string_view formula_;
  std::string_view rest_;
  const Variables& variables_;
};

}  // namespace

double evaluate(std::string_view formula, const Variables& variables) {
  return FormulaReader(formula, variables).whole();
}

}  // namespace gfxstack::model_files
