// Computes y = a * x + y on the first GPU and verifies the result.

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr unsigned kCount = 1U << 20U;
constexpr unsigned kBlock = 256;
constexpr std::size_t kBytes = kCount * sizeof(float);

void require(hipError_t status, const char* doing) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "saxpy: %s: %s\n", doing, hipGetErrorString(status));
  std::exit(1);
}

float* filled_on_gpu(float value) {
  const std::vector<float> values(kCount, value);
  float* memory = nullptr;
  require(hipMalloc(&memory, kBytes), "allocating");
  require(hipMemcpy(memory, values.data(), kBytes, hipMemcpyHostToDevice), "copying to the GPU");
  return memory;
}

}  // namespace

__global__ void saxpy(float a, const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < kCount) y[i] += a * x[i];
}

int main() {
  int gpus = 0;
  if (hipGetDeviceCount(&gpus) != hipSuccess || gpus == 0) {
    std::puts("saxpy: no GPU found, so no kernel was run");
    return 0;
  }

  float* x = filled_on_gpu(3);
  float* y = filled_on_gpu(1);
  saxpy<<<kCount / kBlock, kBlock>>>(2, x, y);
  // Code for the wrong GPU shows up here; without this line it would show up as wrong numbers.
  require(hipGetLastError(), "starting the kernel");
  std::vector<float> result(kCount);
  require(hipMemcpy(result.data(), y, kBytes, hipMemcpyDeviceToHost), "copying from the GPU");
  require(hipFree(x), "freeing");
  require(hipFree(y), "freeing");

  const bool correct = std::all_of(result.begin(), result.end(), [](float value) { return value == 7; });
  std::puts(correct ? "saxpy: correct" : "saxpy: wrong results");
  return correct ? 0 : 1;
}
