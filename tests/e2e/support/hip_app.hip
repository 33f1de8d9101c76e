// A HIP program for the tests of `gfxstack test`, which needs no header of ROCm. It does what each argument says, in
// order. Like many real programs, it does not look at the result of a launch.

#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct dim3 {
  unsigned x, y, z;
};

extern "C" {
int hipDeviceGetName(char*, int, int);
int hipDeviceGetPCIBusId(char*, int, int);
int hipDeviceSynchronize();
int hipFree(void*);
int hipGetDeviceCount(int*);
int hipLaunchKernel(const void*, dim3, dim3, void**, size_t, void*);
int hipMalloc(void*, size_t);
int hipMallocAsync(void*, size_t, void*);
int hipMemGetInfo(size_t*, size_t*);
int hipMemcpy(void*, const void*, size_t, int);
int hipMemcpy2D(void*, size_t, const void*, size_t, size_t, size_t, int);
int hipMemset(void*, int, size_t);
int hipMemsetD32(void*, int, size_t);
int hipSetDevice(int);
}

extern "C" __attribute__((global)) void scale(float* x) { x[__builtin_amdgcn_workitem_id_x()] *= 3; }

namespace {

enum { kToGpu = 1, kFromGpu = 2, kWithinGpu = 3 };

void* launch(void*) {
  void* memory = nullptr;
  void* arguments[] = {&memory};
  hipMalloc(&memory, 4096);
  hipLaunchKernel(reinterpret_cast<void*>(scale), {1, 1, 1}, {64, 1, 1}, arguments, 0, nullptr);
  return nullptr;
}

void list() {
  int count = 0;
  hipGetDeviceCount(&count);
  for (int gpu = 0; gpu < count; ++gpu) {
    char name[256] = "";
    char bus[64] = "";
    size_t spare = 0;
    size_t total = 0;
    hipDeviceGetName(name, sizeof name, gpu);
    hipDeviceGetPCIBusId(bus, sizeof bus, gpu);
    hipSetDevice(gpu);
    hipMemGetInfo(&spare, &total);
    printf("gpu|%s|%s|%zu\n", bus, name, total >> 30);
  }
}

void expect(const char* got, const char* wanted, size_t size, const char* what) {
  if (memcmp(got, wanted, size) == 0) return;
  printf("%s of %zu bytes went wrong\n", what, size);
  exit(9);
}

// Each step is also done on the CPU, at addresses that are aligned and at some that are not.
void round_trip(size_t size, size_t shift, bool is_pooled) {
  const size_t room = size + 64;
  char* mirror = static_cast<char*>(malloc(room));
  char* back = static_cast<char*>(malloc(room));
  char* first = nullptr;
  char* second = nullptr;
  is_pooled ? hipMallocAsync(&first, room, nullptr) : hipMalloc(&first, room);
  hipMalloc(&second, room);
  const auto compare = [&](const char* what) {
    hipMemcpy(back, first, room, kFromGpu);
    expect(back, mirror, room, what);
  };
  for (size_t at = 0; at < room; ++at) mirror[at] = static_cast<char>(at * 7 + at / 251);
  hipMemcpy(second, mirror, room, kToGpu);
  hipMemcpy(first, second, room, kWithinGpu);
  compare("a copy");
  hipMemcpy(first + shift, second + 16, size, kWithinGpu);
  memmove(mirror + shift, mirror + 16, size);
  compare("a shifted copy");
  const size_t rows = size / 64 < 100 ? size / 64 : 100;
  hipMemcpy(second, mirror, room, kToGpu);
  if (rows > 0) hipMemcpy2D(first + shift, 64, second, 48, 32, rows, kWithinGpu);
  for (size_t row = 0; row < rows; ++row) memcpy(mirror + shift + row * 64, back + row * 48, 32);
  compare("a copy of rows");
  for (int value = 5; value >= 0; value -= 5) {
    hipMemset(first + shift, value, size);
    memset(mirror + shift, value, size);
    compare("a fill");
  }
  const int word = 0x01020304;
  hipMemsetD32(first + 4, word, size / 4);
  for (size_t index = 0; index < size / 4; ++index) memcpy(mirror + 4 + 4 * index, &word, 4);
  compare("a fill with words");
  hipFree(second);
  free(mirror);
  free(back);
}

// As a server loads a model, tensor by tensor.
void upload(size_t gib) {
  const size_t size = size_t{64} << 20;
  void* tensor = memset(malloc(size), 1, size);
  for (size_t count = 0; count < gib * 16; ++count) {
    void* memory = nullptr;
    hipMalloc(&memory, size);
    hipMemcpy(memory, tensor, size, kToGpu);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  printf("resident|%ld\n", usage.ru_maxrss >> 10);
}

void listen_on(int port) {
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address{AF_INET, htons(static_cast<unsigned short>(port)), {htonl(INADDR_LOOPBACK)}, {}};
  if (bind(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 || listen(server, 1) != 0) exit(8);
}

}  // namespace

int main(int count, char** words) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (int at = 1; at < count; ++at) {
    const auto is = [&](const char* word) { return strcmp(words[at], word) == 0; };
    const auto number = [&] { return strtoul(words[++at], nullptr, 10); };
    void* memory = nullptr;
    if (is("launch")) {
      launch(nullptr);
    } else if (is("wait")) {
      hipDeviceSynchronize();
    } else if (is("list")) {
      list();
    } else if (is("allocate")) {
      hipMalloc(&memory, number() << 30);
    } else if (is("upload")) {
      upload(number());
    } else if (is("round-trip") || is("pooled-round-trip")) {
      const size_t sizes[] = {5, 4096, 70001, 5000000};
      for (const size_t size : sizes)
        for (size_t shift = 0; shift < 8; shift += 3) round_trip(size, shift, is("pooled-round-trip"));
    } else if (is("threads")) {
      pthread_t threads[4];
      for (pthread_t& thread : threads) pthread_create(&thread, nullptr, launch, nullptr);
      for (pthread_t& thread : threads) pthread_join(thread, nullptr);
    } else if (is("fork")) {
      if (fork() > 0) wait(nullptr);
    } else if (is("system")) {
      system(words[++at]);
    } else if (is("bind")) {
      listen_on(static_cast<int>(number()));
    } else if (is("spin")) {
      for (const time_t end = time(nullptr) + static_cast<time_t>(number()); time(nullptr) < end;) {
      }
    } else if (is("listen")) {
      listen_on(8080);
      pause();
    } else if (is("pause")) {
      pause();
    } else if (is("crash")) {
      raise(SIGSEGV);
    } else if (is("exit")) {
      return static_cast<int>(number());
    } else {
      return 64;
    }
  }
}
