#pragma once

// The stand-in driver is a library that is preloaded in place of the kernel's amdgpu module. HIP and ROCr reach a GPU
// only through sysfs, /dev/kfd and the render nodes. hooks.cpp sends those paths to a made-up tree, and the devices'
// ioctls come here. Memory is accounted and queues are worked off, but no GPU instruction is run. All that happens is
// written to the ledger.

#include <cstdint>

namespace gfxstack::stand_in {

// Answers an ioctl as the kernel would: 0, or -1 with errno set. `device` is what device_of() returned.
int answer_ioctl(std::uint32_t device, std::uint32_t number, void* arguments);

// Both return 0 or an errno, and need the driver's lock.
int answer_kfd(std::uint32_t number, void* arguments);
int answer_drm(std::uint32_t gpu, std::uint32_t number, void* arguments);

// Returns a descriptor that stands for a shared buffer. Only its size and its GPU pass to whoever imports it.
int make_dmabuf(std::uint64_t size, std::uint32_t gpu);

// Notes that the driver does not know the ioctl, and returns the errno for that.
int refuse_ioctl(const char* device, std::uint32_t number);

}  // namespace gfxstack::stand_in
