#pragma once

// HIP can log the result of every call, however the program reached it and whether or not the program looks at it:
//
//   :3:hip_module.cpp   :678 : 0123456789 us:   hipLaunchKernel ( 0x55d0c0de, {1,1,1}, {1,1,1}, 0x7ffc, 0,
//   stream:<null> ) :1:hip_fatbin.cpp   :265 : 0123456790 us:  No compatible code objects found for: gfx942
//   :3:hip_module.cpp   :679 : 0123456791 us:  hipLaunchKernel: Returned hipErrorInvalidDeviceFunction :

#include <cstdint>
#include <cstdio>
#include "stand_in/ledger.hpp"

namespace gfxstack::stand_in {

// Returns a stream that reads what is written to it as HIP's log.
FILE* open_hip_log();

// Returns the host address of the kernel that this thread is launching or asking about, or 0.
std::uint64_t kernel_in_progress();

}  // namespace gfxstack::stand_in
