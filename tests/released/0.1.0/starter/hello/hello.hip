#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void greet() { printf("hello from the GPU\n"); }

int main() {
  int count = 0;
  if (hipGetDeviceCount(&count) != hipSuccess || count == 0) {
    std::puts("no GPU found, so no kernel was run");
    return 0;
  }
  greet<<<1, 1>>>();
  hipError_t status = hipGetLastError();
  if (status == hipSuccess) status = hipDeviceSynchronize();
  if (status != hipSuccess) std::fprintf(stderr, "%s\n", hipGetErrorString(status));
  return status == hipSuccess ? 0 : 1;
}
