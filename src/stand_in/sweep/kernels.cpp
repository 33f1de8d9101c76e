#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include "stand_in/preload/objects.hpp"
#include "stand_in/sweep/sweep.hpp"

namespace gfxstack::stand_in {
namespace {

struct Kernel {
  void** bundle;
  const void* host_function;
  const char* name;
  const char* object;  // as object_holding() returns it
};

// Libraries register their kernels from their constructors, which the loader runs one at a time, bundle by bundle.
std::array<Kernel, 1U << 21U> kernels;
std::size_t kernel_count = 0;
std::array<std::uint32_t, (1U << 17U) + 1> bundle_starts;

void* handle_of(const char* object) {
  return dlopen(object == nullptr || object[0] == '\0' ? nullptr : object, RTLD_LAZY | RTLD_NOLOAD);
}

bool is_same_file(const char* one, const char* other) {
  struct stat first{};
  struct stat second{};
  return syscall(SYS_newfstatat, AT_FDCWD, one, &first, 0) == 0 &&
         syscall(SYS_newfstatat, AT_FDCWD, other, &second, 0) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
}

// Moves the target's kernels to the front, and returns how many bundles they make.
std::size_t gather_bundles_of(const char* target) {
  std::size_t kept = 0;
  std::size_t bundles = 0;
  const char* object = nullptr;
  bool is_target = false;
  for (const Kernel kernel : std::span(kernels.data(), kernel_count)) {
    if (kernel.object != object) is_target = is_same_file(path_of_object(kernel.object).c_str(), target);
    object = kernel.object;
    if (!is_target) continue;
    if ((kept == 0 || kernels[kept - 1].bundle != kernel.bundle) && bundles + 1 < bundle_starts.size())
      bundle_starts[bundles++] = static_cast<std::uint32_t>(kept);
    kernels[kept++] = kernel;
  }
  bundle_starts[bundles] = static_cast<std::uint32_t>(kept);
  return bundles;
}

// A library may register a kernel that its source leaves out for this GPU, and never launch it there. HIP aborts if it
// is asked for such a kernel, and loading the bundle again for each would take far too long. So the call is abandoned.
constexpr int kAborted = -2;
thread_local std::array<void*, 5>* way_back = nullptr;

[[gnu::noinline]] int ask_for(const Kernel& kernel, const Hip& hip) {
  std::array<void*, 5> place{};
  std::array<std::uint64_t, 64> attributes{};
  way_back = &place;
  const int error = __builtin_setjmp(place.data()) == 0
                        ? hip.call("hipFuncGetAttributes", attributes.data(), kernel.host_function)
                        : kAborted;
  way_back = nullptr;
  return error;
}

// Returns whether HIP can be trusted with another bundle.
bool load_bundle(const Hip& hip, std::uint32_t item) {
  // If the bundle itself cannot be loaded, each kernel reads it again. So after a while the rest are taken to fail too.
  constexpr std::size_t kFewestTries = 3;
  constexpr std::uint64_t kLongestRetrying = 50'000'000;
  const std::span<const Kernel> own(&kernels[bundle_starts[item]], bundle_starts[item + 1] - bundle_starts[item]);
  std::size_t loaded = 0;
  std::size_t failed = 0;
  int first_error = 0;
  const char* first_name = "";
  std::uint64_t first_time = 0;
  for (const Kernel& kernel : own) {
    if (loaded == 0 && failed >= kFewestTries && nanoseconds_now() > first_time + kLongestRetrying) break;
    const int error = ask_for(kernel, hip);
    if (error != 0 && failed == 0) {
      first_error = error;
      first_name = kernel.name;
      first_time = nanoseconds_now();
    }
    ++(error == 0 ? loaded : failed);
  }
  report_step({"done", decimal(item).view(), decimal(loaded).view(), decimal(own.size() - loaded).view(),
               first_error == kAborted ? "an abort" : hip.error_name(first_error), first_name});
  return first_error != kAborted || loaded > 0;
}

}  // namespace

using Register = void(void** bundle, const void* host_function, char* device_function, const char* name, unsigned,
                      void*, void*, void*, void*, int*);

[[gnu::visibility("default")]] Register register_function asm("__hipRegisterFunction");

void register_function(void** bundle, const void* host_function, char* device_function, const char* name,
                       unsigned thread_limit, void* thread, void* block, void* block_size, void* grid_size,
                       int* warp_size) {
  static void** last_bundle = nullptr;
  static const char* object = nullptr;
  static Register* real = nullptr;
  if (real == nullptr || bundle != last_bundle) {
    // A kernel of a template may be another library's by now, but its name always lies in the one that registers it.
    object = object_holding(reinterpret_cast<std::uint64_t>(name));
    real = reinterpret_cast<Register*>(Hip(handle_of(object)).symbol("__hipRegisterFunction"));
    last_bundle = bundle;
  }
  if (kernel_count < kernels.size()) kernels[kernel_count++] = {bundle, host_function, name, object};
  if (real != nullptr && real != register_function)
    real(bundle, host_function, device_function, name, thread_limit, thread, block, block_size, grid_size, warp_size);
}

[[gnu::visibility("default"), noreturn]] void hook_abort() asm("abort");

void hook_abort() {
  if (way_back != nullptr) __builtin_longjmp(way_back->data(), 1);
  reinterpret_cast<void (*)()>(dlsym(RTLD_NEXT, "abort"))();
  _exit(1);
}

void sweep_kernels(const char* target) {
  const std::size_t bundles = gather_bundles_of(target);
  const Hip hip(handle_of(kernels[0].object));
  if (bundles > 0 && !hip.start()) return;
  report_step({"items", decimal(bundles).view()});
  while (const std::optional<std::uint32_t> item = next_item(bundles))
    if (!load_bundle(hip, *item)) break;
}

}  // namespace gfxstack::stand_in
