#include "inputs/model_files/formula.hpp"

#include <gmock/gmock.h>

#include "base/util/error.hpp"

namespace gfxstack::model_files {
namespace {

TEST(Formula, MultipliesBeforeItAddsAndRoundsDivisionsDown) {
  EXPECT_EQ(evaluate("1 + side * (side + 2)", {{"side", 3}}), 16);
  EXPECT_EQ(evaluate("7/2*2", {}), 6);
}

TEST(Formula, RefusesWhatItCannotRead) {
  for (const char* formula : {"", "1 +", "(1", "1 2", "1 - 1", "unknown", "1 / 0"})
    EXPECT_THROW(evaluate(formula, {}), util::FormatError) << formula;
  EXPECT_THROW(evaluate(std::string(1000, '(') + "1" + std::string(1000, ')'), {}), util::FormatError);
}

}  // namespace
}  // namespace gfxstack::model_files
