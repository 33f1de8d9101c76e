#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/util/error.hpp"

namespace gfxstack::model_files {

// With these limits no sum over a model overflows.
inline constexpr std::uint64_t kMostTensors = 1U << 20U;
inline constexpr std::uint64_t kMostValuesInTensor = std::uint64_t{1} << 40U;

struct Tensor {
  std::string name;
  std::uint64_t values = 1;
  std::uint64_t bytes = 0;
  std::string_view type;  // ggml's name for it, in a GGUF file

  void add_dimension(std::uint64_t length) {
    if (__builtin_mul_overflow(values, length, &values) || values > kMostValuesInTensor)
      throw util::FormatError("the tensor " + name + " has an absurd shape");
  }
};

}  // namespace gfxstack::model_files
