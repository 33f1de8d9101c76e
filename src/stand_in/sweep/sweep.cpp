#include "stand_in/sweep/sweep.hpp"

#include <dlfcn.h>
#include <sys/resource.h>
#include "stand_in/preload/ledger_access.hpp"

namespace gfxstack::stand_in {
namespace {

// HIP keeps all the code that it has loaded.
constexpr long kMostResidentKib = 1100L * 1024;

bool has_had_item = false;

}  // namespace

void report_step(std::initializer_list<std::string_view> fields) {
  // One write of at most a page cannot be mixed up with other output.
  Text<4096> line;
  line << "\n" << std::string_view(&kStepMark, 1);
  for (const std::string_view& field : fields) {
    line << (&field == fields.begin() ? "" : "\t");
    for (const char c : field.substr(0, 1000)) line << (c == '\n' || c == '\t' ? " " : std::string_view(&c, 1));
  }
  line << "\n";
  syscall(SYS_write, STDOUT_FILENO, line.c_str(), line.view().size());
}

Text<24> decimal(std::uint64_t number) { return Text<24>() << number; }

// The loader looks among the global symbols first, and then among a library's own dependencies.
void* Hip::symbol(const char* name) const {
  void* const global = dlsym(RTLD_NEXT, name);
  return global != nullptr || user_ == nullptr ? global : dlsym(user_, name);
}

std::string_view Hip::error_name(int error) const {
  const auto name_of = reinterpret_cast<const char* (*)(int)>(symbol("hipGetErrorName"));
  return error == kNoSuchFunction || name_of == nullptr ? "a function of HIP is missing" : name_of(error);
}

bool Hip::start() const {
  int count = 0;
  const int error = call("hipGetDeviceCount", &count);
  if (error != 0 || count <= 0) report_step({"no-device", error_name(error)});
  return error == 0 && count > 0;
}

std::optional<std::uint32_t> next_item(std::size_t count) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  if (ledger() == nullptr || (has_had_item && usage.ru_maxrss > kMostResidentKib)) return std::nullopt;
  const std::uint32_t item = ledger()->next_item[job_number() % ledger()->next_item.size()].fetch_add(1);
  if (item >= count) return std::nullopt;
  has_had_item = true;
  report_step({"begin", decimal(item).view()});
  return item;
}

void sweep_files(const Hip& hip, std::span<char* const> files) {
  if (!hip.start()) return;
  report_step({"items", decimal(files.size()).view()});
  while (const std::optional<std::uint32_t> item = next_item(files.size())) {
    void* module = nullptr;
    const int error = hip.call("hipModuleLoad", &module, files[*item]);
    if (error == 0) hip.call("hipModuleUnload", module);
    report_step(
        {"done", decimal(*item).view(), error == 0 ? "1" : "0", error == 0 ? "0" : "1", hip.error_name(error), ""});
  }
}

// HIP compiles its own kernels when it first needs them, which takes comgr and the device libraries.
void probe_runtime(const Hip& hip) {
  if (!hip.start()) return;
  void* memory = nullptr;
  constexpr std::size_t kSize = 4096;
  int error = hip.call("hipMalloc", &memory, kSize);
  if (error == 0) error = hip.call("hipMemset", memory, 1, kSize);
  if (error == 0) error = hip.call("hipDeviceSynchronize");
  report_step({error == 0 ? "devices" : "no-device", hip.error_name(error)});
}

}  // namespace gfxstack::stand_in
