#pragma once

// HIP and ROCr copy and fill memory with kernels of their own. These are the only kernels whose effect is produced, so
// that data survives a round trip. Their arguments are those of blitcl.cpp of ROCm/clr and amd_blit_kernel.cpp of ROCr.

#include <cstdint>
#include <string_view>

namespace gfxstack::stand_in {

struct Launch {
  std::string_view name;  // empty if the kernel lies in no code object
  std::uint64_t arguments = 0;
  std::uint32_t grid_x = 0;
  std::uint32_t grid_y = 0;
};

// Does on the CPU what the launch would do, if it is one of the run time's own kernels. Returns whether it is.
bool carry_out_own_kernel(const Launch& launch);

}  // namespace gfxstack::stand_in
