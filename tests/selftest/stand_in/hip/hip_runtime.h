#pragma once

// Enough of HIP to run payload/ on the CPU. Work waits in a queue until it is synchronised, memory has an owner, and
// time is simulated, so the program must use it as it would a GPU.
//
// STAND_IN_GPUS     how many (default: 2)
// STAND_IN_RATE     bytes per second of DMA within a GPU; half that between GPUs, a quarter to and from the host.
//                   Kernels are twice as fast
// STAND_IN_FAULT    "FAULT OPERATION [NUMBER]"; an operation is a copy's name, gpuN/launch, gpuN/read or gpuN/malloc

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#define __global__
#define __host__
#define __device__
#define hipLaunchKernelGGL(kernel, blocks, threads, shared, stream, ...) \
  stand_in::launch(kernel, blocks, threads, __VA_ARGS__)

enum hipError_t { hipSuccess, hipErrorNoDevice, hipErrorOutOfMemory, hipErrorInvalidDeviceFunction, hipErrorUnknown };
enum hipMemcpyKind { hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice };
constexpr unsigned hipHostMallocMapped = 2;
using hipEvent_t = double*;

struct hipDeviceProp_t {
  char name[256];
  char gcnArchName[256];
};

struct dim3 {
  explicit dim3(unsigned count = 0) : x(count) {}
  unsigned x;
};
inline dim3 gridDim, blockDim, blockIdx, threadIdx;

namespace stand_in {

constexpr int kHost = -1;

inline std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

struct Fault {
  Fault() { std::istringstream(setting("STAND_IN_FAULT", "")) >> kind >> operation >> number; }
  bool is(const std::string& what, const std::string& where) const { return kind == what && operation == where; }

  std::string kind;
  std::string operation;
  std::size_t number = 0;
};

inline const Fault fault;
inline int current = 0;
inline hipError_t last_error = hipSuccess;
inline std::map<const char*, std::pair<std::size_t, int>> allocations;
inline std::set<std::pair<int, int>> peers;
inline std::map<int, std::vector<std::function<void()>>> queues;
inline std::map<int, double> clocks;
inline std::map<std::string, int> times_done;

inline void insist(bool holds, const char* rule) {
  if (holds) return;
  std::fprintf(stderr, "stand-in: %s\n", rule);
  std::abort();
}

inline int owner_of(const void* pointer) {
  const char* place = static_cast<const char*>(pointer);
  auto found = allocations.upper_bound(place);
  insist(found != allocations.begin(), "the run time does not know this memory");
  --found;
  insist(place < found->first + found->second.first, "the run time does not know this memory");
  return found->second.second;
}

inline std::string name_of(int place) { return place == kHost ? "host" : "gpu" + std::to_string(place); }

inline hipError_t allocate(void** memory, std::size_t size, int owner) {
  *memory = std::calloc(size, 1);
  allocations[static_cast<char*>(*memory)] = {size, owner};
  return hipSuccess;
}

// Queues `work`, which writes `size` bytes at `to`, with the fault that is set for the operation.
inline void enqueue(const std::string& operation, void* to, std::size_t size, double seconds,
                    const std::function<void()>& work) {
  queues[current].push_back([=, gpu = current] {
    char* bytes = static_cast<char*>(to);
    clocks[gpu] += seconds;
    const bool is_repeat = times_done[operation]++ > 0;
    if (fault.is("skip", operation) || (fault.is("stale", operation) && is_repeat)) return;
    if (fault.is("crash", operation)) std::abort();
    if (fault.is("hang", operation)) pause();
    const char last = bytes[size - 1];
    work();
    if (fault.is("flip", operation)) bytes[fault.number] ^= 4;
    if (fault.is("shift", operation)) std::memmove(bytes, bytes + fault.number, size - fault.number);
    if (fault.is("short", operation)) bytes[size - 1] = last;
    if (fault.is("overrun", operation)) bytes[size] ^= 1;
  });
}

inline void enqueue_copy(void* to, const void* from, std::size_t size, bool by_kernel,
                         const std::function<void()>& work) {
  const int source = owner_of(from);
  const int destination = owner_of(to);
  const double share = source == kHost || destination == kHost ? 0.25 : source == destination ? 1 : 0.5;
  const double rate = std::stod(setting("STAND_IN_RATE", "100e9")) * share * (by_kernel ? 2 : 1);
  enqueue(name_of(source) + "-to-" + name_of(destination) + (by_kernel ? "/kernel" : "/dma"), to, size,
          static_cast<double>(size) / rate, work);
}

inline void insist_on_access(const void* pointer) {
  const int owner = owner_of(pointer);
  insist(owner == kHost || owner == current || peers.count({current, owner}) > 0, "a kernel has no peer access");
}

// Fewer blocks than were asked for would be legal for these kernels, and makes them go round their loops.
template <class Thread>
std::function<void()> grid_of(dim3 blocks, dim3 threads, Thread thread) {
  return [=] {
    gridDim = dim3(blocks.x > 2 ? 2 : blocks.x);
    blockDim = threads;
    for (blockIdx.x = 0; blockIdx.x < gridDim.x; ++blockIdx.x)
      for (threadIdx.x = 0; threadIdx.x < blockDim.x; ++threadIdx.x) thread();
  };
}

template <class Kernel, class Word>
void launch(Kernel kernel, dim3 blocks, dim3 threads, Word* buffer, std::size_t begin, std::size_t end, Word seed) {
  const std::string operation = name_of(current) + "/launch";
  insist_on_access(buffer);
  if (fault.is("refuse", operation)) {
    last_error = hipErrorInvalidDeviceFunction;
    return;
  }
  enqueue(operation, buffer + begin, (end - begin) * sizeof(Word), 0,
          grid_of(blocks, threads, [=] { kernel(buffer, begin, end, seed); }));
}

template <class Kernel, class Chunk>
void launch(Kernel kernel, dim3 blocks, dim3 threads, Chunk* to, const Chunk* from, std::size_t count) {
  insist_on_access(to);
  insist_on_access(from);
  if (fault.is("refuse", name_of(owner_of(from)) + "-to-" + name_of(owner_of(to)) + "/kernel")) {
    last_error = hipErrorInvalidDeviceFunction;
    return;
  }
  enqueue_copy(to, from, count * sizeof(Chunk), true, grid_of(blocks, threads, [=] { kernel(to, from, count); }));
}

}  // namespace stand_in

inline const char* hipGetErrorName(hipError_t status) {
  const char* names[] = {"hipSuccess", "hipErrorNoDevice", "hipErrorOutOfMemory", "hipErrorInvalidDeviceFunction",
                         "hipErrorUnknown"};
  return names[status];
}

inline const char* hipGetErrorString(hipError_t status) { return hipGetErrorName(status); }

inline hipError_t hipGetLastError() {
  const hipError_t status = stand_in::last_error;
  stand_in::last_error = hipSuccess;
  return status;
}

inline hipError_t hipGetDeviceCount(int* count) {
  *count = std::stoi(stand_in::setting("STAND_IN_GPUS", "2"));
  return *count == 0 ? hipErrorNoDevice : hipSuccess;
}

inline hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int) {
  *properties = {"Stand-in", "cpu"};
  return hipSuccess;
}

inline hipError_t hipDeviceGetPCIBusId(char* text, int size, int gpu) {
  std::snprintf(text, static_cast<std::size_t>(size), "0000:%02x:00.0", gpu);
  return hipSuccess;
}

inline hipError_t hipSetDevice(int gpu) {
  stand_in::current = gpu;
  return hipSuccess;
}

inline hipError_t hipMalloc(void** memory, std::size_t size) {
  using namespace stand_in;
  if (fault.is("refuse", name_of(current) + "/malloc")) return last_error = hipErrorOutOfMemory;
  return allocate(memory, size, current);
}

inline hipError_t hipHostMalloc(void** memory, std::size_t size, unsigned) {
  return stand_in::allocate(memory, size, stand_in::kHost);
}

inline hipError_t hipHostGetDevicePointer(void** mapped, void* memory, unsigned) {
  *mapped = memory;
  return hipSuccess;
}

inline hipError_t hipDeviceCanAccessPeer(int* is_possible, int gpu, int peer) {
  using namespace stand_in;
  *is_possible = fault.is("apart", name_of(gpu) + "-to-" + name_of(peer)) ? 0 : 1;
  return hipSuccess;
}

inline hipError_t hipDeviceEnablePeerAccess(int peer, unsigned) {
  return stand_in::peers.emplace(stand_in::current, peer).second ? hipSuccess : hipErrorUnknown;
}

inline hipError_t hipDeviceSynchronize() {
  for (const auto& work : stand_in::queues[stand_in::current]) work();
  stand_in::queues[stand_in::current].clear();
  return hipSuccess;
}

// For pageable memory: an upload has only been staged when the call returns.
inline hipError_t hipMemcpy(void* to, const void* from, std::size_t size, hipMemcpyKind direction) {
  using namespace stand_in;
  if (direction == hipMemcpyHostToDevice) {
    const std::string staged(static_cast<const char*>(from), size);
    queues[current].push_back([=] { std::memcpy(to, staged.data(), size); });
    return hipSuccess;
  }
  enqueue(name_of(owner_of(from)) + "/read", to, size, 0, [=] { std::memcpy(to, from, size); });
  return hipDeviceSynchronize();
}

inline hipError_t hipMemcpyAsync(void* to, const void* from, std::size_t size, hipMemcpyKind direction, void*) {
  using namespace stand_in;
  insist(owner_of(from) == (direction == hipMemcpyHostToDevice ? kHost : current) &&
             owner_of(to) == (direction == hipMemcpyDeviceToHost ? kHost : current),
         "a copy has the wrong direction");
  enqueue_copy(to, from, size, false, [=] { std::memcpy(to, from, size); });
  return hipSuccess;
}

inline hipError_t hipMemcpyPeerAsync(void* to, int to_gpu, const void* from, int from_gpu, std::size_t size, void*) {
  using namespace stand_in;
  insist(owner_of(to) == to_gpu && owner_of(from) == from_gpu, "a copy names the wrong GPUs");
  enqueue_copy(to, from, size, false, [=] { std::memcpy(to, from, size); });
  return hipSuccess;
}

inline hipError_t hipEventCreate(hipEvent_t* event) {
  return stand_in::allocate(reinterpret_cast<void**>(event), sizeof(double), stand_in::current);
}

inline hipError_t hipEventRecord(hipEvent_t event, void*) {
  using namespace stand_in;
  insist(owner_of(event) == current, "an event belongs to another GPU");
  queues[current].push_back([event, gpu = current] { *event = clocks[gpu]; });
  return hipSuccess;
}

inline hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t begin, hipEvent_t end) {
  *milliseconds = static_cast<float>((*end - *begin) * 1000);
  return hipSuccess;
}
