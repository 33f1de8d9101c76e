#pragma once

#include <cstdint>
#include <string_view>

namespace gfxstack::model_files {

// A way to store numbers, in blocks of equal size. The names and ids are ggml's.
struct NumberType {
  std::string_view name;
  std::uint32_t id = 0;
  std::uint64_t block_values = 1;
  std::uint64_t block_bytes = 0;

  double bytes_each() const { return static_cast<double>(block_bytes) / static_cast<double>(block_values); }
};

// Null if there is none.
const NumberType* number_type_of(std::uint32_t id);

// The name must be that of a type.
const NumberType& number_type(std::string_view name);

}  // namespace gfxstack::model_files
