#include "inputs/model_files/number_type.hpp"

#include <array>

#include "base/util/error.hpp"
#include "base/util/lists.hpp"

namespace gfxstack::model_files {
namespace {

constexpr std::uint32_t kNotInGgml = 0xffffffff;

constexpr auto kTypes = std::to_array<NumberType>({
    {"f32", 0, 1, 4},
    {"f16", 1, 1, 2},
    {"q4_0", 2, 32, 18},
    {"q4_1", 3, 32, 20},
    {"q5_0", 6, 32, 22},
    {"q5_1", 7, 32, 24},
    {"q8_0", 8, 32, 34},
    {"q2_k", 10, 256, 84},
    {"q3_k", 11, 256, 110},
    {"q4_k", 12, 256, 144},
    {"q5_k", 13, 256, 176},
    {"q6_k", 14, 256, 210},
    {"q8_k", 15, 256, 292},
    {"iq2_xxs", 16, 256, 66},
    {"iq2_xs", 17, 256, 74},
    {"iq3_xxs", 18, 256, 98},
    {"iq1_s", 19, 256, 50},
    {"iq4_nl", 20, 32, 18},
    {"iq3_s", 21, 256, 110},
    {"iq2_s", 22, 256, 82},
    {"iq4_xs", 23, 256, 136},
    {"i8", 24, 1, 1},
    {"i16", 25, 1, 2},
    {"i32", 26, 1, 4},
    {"i64", 27, 1, 8},
    {"f64", 28, 1, 8},
    {"iq1_m", 29, 256, 56},
    {"bf16", 30, 1, 2},
    {"tq1_0", 34, 256, 54},
    {"tq2_0", 35, 256, 66},
    {"mxfp4", 39, 32, 17},
    {"nvfp4", 40, 64, 36},
    {"q1_0", 41, 128, 18},
    {"q2_0", 42, 64, 18},
    {"fp8", kNotInGgml, 1, 1},
    // bitsandbytes with double quantisation: a byte of scale for 64 values, and a float for 256 of those.
    {"nf4", kNotInGgml, 16384, 8192 + 256 + 4},
});

}  // namespace

const NumberType* number_type_of(std::uint32_t id) {
  const auto* found = std::ranges::find(kTypes, id, &NumberType::id);
  return found == kTypes.end() || id == kNotInGgml ? nullptr : found;
}

const NumberType& number_type(std::string_view name) {
  if (const NumberType* type = util::find_named(kTypes, name)) return *type;
  throw util::Error("there is no number type " + std::string(name));
}

}  // namespace gfxstack::model_files
