#include <dlfcn.h>
#include <utility>
#include "stand_in/preload/objects.hpp"
#include "stand_in/sweep/sweep.hpp"

namespace gfxstack::stand_in {
namespace {

using Words = std::span<char* const>;
using Main = int (*)(int, char**, char**);

bool is_sweep(int count, char** words) { return count > 2 && std::string_view(words[1]).starts_with(kSweepOption); }

// Returns the words after the option, up to the next one.
Words values_of(std::string_view option, Words words) {
  const auto start = std::ranges::find(words, option);
  if (start == words.end()) return {};
  return {start + 1, std::find_if(start + 1, words.end(), [](const char* word) { return word[0] == '-'; })};
}

// A package opens these by their paths, in an order that only it knows. So they are tried until no more will open.
void preload(Words paths) {
  for (std::size_t opened = 0, before = SIZE_MAX; opened != before;) {
    before = std::exchange(opened, 0);
    for (const char* path : paths) opened += dlopen(path, RTLD_LAZY | RTLD_GLOBAL) != nullptr ? 1U : 0U;
  }
}

int sweep(int count, char** arguments, char**) {
  const Words words(arguments, static_cast<std::size_t>(count));
  const std::string_view mode = std::string_view(words[1]).substr(kSweepOption.size());
  preload(values_of("--preload", words));
  for (const char* path : values_of("--open", words)) {
    if (dlopen(path, RTLD_LAZY | RTLD_GLOBAL) != nullptr) continue;
    report_step({"load-error", dlerror()});
    _exit(0);
  }
  report_step({"loaded"});
  if (mode == "kernels") sweep_kernels(words[2]);
  if (mode == "files") sweep_files(Hip(dlopen(words[2], RTLD_LAZY)), values_of("--files", words));
  if (mode == "runtime") probe_runtime(Hip(dlopen(words[2], RTLD_LAZY)));
  // The destructors of a program whose main function never ran need not work.
  _exit(0);
}

// Returns whether the program starts through glibc, by the names in its dynamic table of strings.
bool starts_through_glibc() {
  std::uint64_t strings = 0;
  std::uint64_t size = 0;
  for_each_object([&](const dl_phdr_info& program) {
    for (const ElfW(Phdr) & segment : std::span(program.dlpi_phdr, program.dlpi_phnum)) {
      if (segment.p_type != PT_DYNAMIC) continue;
      for (const auto* entry = at_address<ElfW(Dyn)>(program.dlpi_addr + segment.p_vaddr); entry->d_tag != DT_NULL;
           ++entry) {
        // The loader has made the address absolute, unless the table is read-only.
        if (entry->d_tag == DT_STRTAB)
          strings = entry->d_un.d_ptr + (entry->d_un.d_ptr < program.dlpi_addr ? program.dlpi_addr : 0);
        if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
      }
    }
    return true;
  });
  return contains({at_address<char>(strings), size}, "__libc_start_main");
}

// Any other program, the empty one among them, would be out of reach later.
[[gnu::constructor]] void sweep_at_once(int count, char** words, char** environment) {
  if (is_sweep(count, words) && !starts_through_glibc()) sweep(count, words, environment);
}

}  // namespace

using Start = int(Main main, int count, char** words, void* init, void* fini, void* loader_fini, void* stack);

[[gnu::visibility("default")]] Start start_main asm("__libc_start_main");

// glibc runs the program's own constructors, which register its kernels, and then the sweep in place of main.
int start_main(Main main, int count, char** words, void* init, void* fini, void* loader_fini, void* stack) {
  return reinterpret_cast<Start*>(dlsym(RTLD_NEXT, "__libc_start_main"))(is_sweep(count, words) ? sweep : main, count,
                                                                         words, init, fini, loader_fini, stack);
}

}  // namespace gfxstack::stand_in
