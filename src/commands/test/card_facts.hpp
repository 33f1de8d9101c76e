#pragma once

// What `test` tells the stand-in driver about its GPUs, beside the tree of sysfs files. The driver includes this too.

#include <array>
#include <cstdint>
#include <string_view>

namespace gfxstack::test {

inline constexpr std::uint32_t kMostGpus = 16;

// KFD's id and the render node's minor number of the first GPU. Each further GPU has the next ones.
inline constexpr std::uint32_t kFirstGpuId = 50'001;
inline constexpr std::uint32_t kFirstRenderMinor = 128;

// The folder of the made-up PCI domain, which no real host has.
inline constexpr std::string_view kPciRoot = "/sys/devices/pci0abc:00";

// A device is a plain file that was last changed at this time, and whose size is its minor number. The driver knows it
// by that under any name and descriptor. /dev/kfd has the size kKfdSize.
inline constexpr std::int64_t kDeviceTime = 0x4B46'4421;
inline constexpr std::int64_t kKfdSize = 255;

// The content of the file kCardFile of the tree, byte for byte.
struct CardFacts {
  std::uint64_t memory = 0;
  std::uint32_t count = 0;
  std::uint32_t device_id = 0;
  std::uint32_t revision = 0;
  std::uint32_t family = 0;  // AMDGPU_FAMILY_*
  std::uint32_t compute_units = 0;
  std::uint32_t shader_engines = 0;
  std::uint32_t arrays_per_engine = 0;
  std::uint32_t is_integrated = 0;
  std::array<char, 64> name{};
};

inline constexpr std::string_view kCardFile = "/card";

}  // namespace gfxstack::test
