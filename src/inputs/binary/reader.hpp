#pragma once

#include "inputs/binary/gpu_code.hpp"
#include "inputs/binary/linking.hpp"

namespace gfxstack::binary {

// How much of a file's start is_binary() wants to see.
inline constexpr std::size_t kHeadSize = 64;

// By magic alone: a .hsaco may be an ELF file or either kind of bundle.
bool is_binary(util::Bytes head);

struct Binary {
  GpuCode gpu_code;
  std::optional<Linking> linking;

  static auto fields(auto& self) { return std::tie(self.gpu_code, self.linking); }
};

// Damage is a FormatError.
Binary read_binary(const util::Content& content, const ReadOptions& options);

}  // namespace gfxstack::binary
