#pragma once

// All that differs between HIP and CUDA. GPU(Malloc) is hipMalloc or cudaMalloc.

#include <cstddef>
#include <string>

#if defined(__CUDACC__) && !defined(__HIP__)

#include <cuda_runtime.h>

#define GPU(name) cuda##name
#define GPU_LAUNCH(kernel, blocks, threads, ...) kernel<<<blocks, threads>>>(__VA_ARGS__)

namespace payload {
constexpr const char* kRuntime = "CUDA";
using Properties = cudaDeviceProp;
inline std::string target_of(const Properties& gpu) { return "sm_" + std::to_string(gpu.major * 10 + gpu.minor); }
inline cudaError_t allocate_pinned(void** memory, std::size_t size) {
  return cudaHostAlloc(memory, size, cudaHostAllocMapped);
}
}  // namespace payload

#else

#include <hip/hip_runtime.h>

#define GPU(name) hip##name
#define GPU_LAUNCH(kernel, blocks, threads, ...) \
  hipLaunchKernelGGL(kernel, dim3(blocks), dim3(threads), 0, nullptr, __VA_ARGS__)

namespace payload {
constexpr const char* kRuntime = "HIP";
using Properties = hipDeviceProp_t;
inline std::string target_of(const Properties& gpu) { return gpu.gcnArchName; }
inline hipError_t allocate_pinned(void** memory, std::size_t size) {
  return hipHostMalloc(memory, size, hipHostMallocMapped);
}
}  // namespace payload

#endif
