#include "cli/embedded_programs.hpp"

// A megabyte as a C++ array would take the compiler many seconds.
#define EMBED(name, file)                                                                                           \
  asm(".pushsection .rodata\n" #name "_start: .incbin \"" BUILD_FOLDER "/" file "\"\n" #name "_end:\n.popsection"); \
  extern "C" [[gnu::visibility("hidden")]] const char name##_start[];                                               \
  extern "C" [[gnu::visibility("hidden")]] const char name##_end[]

EMBED(gfxstack_guard, "gfxstack-guard");
EMBED(gfxstack_supervisor, "src/stand_in/stand_in_supervisor");
EMBED(gfxstack_build_step, "src/stand_in/build_step.so");
EMBED(gfxstack_driver, "src/stand_in/driver.so");
EMBED(gfxstack_sweep, "src/stand_in/sweep.so");
EMBED(gfxstack_empty, "src/stand_in/stand_in_empty");

namespace gfxstack::cli {

std::string_view guard_program() { return {gfxstack_guard_start, gfxstack_guard_end}; }

std::string_view build_step_library() { return {gfxstack_build_step_start, gfxstack_build_step_end}; }

test::Programs stand_in_programs() {
  return {.supervisor = {gfxstack_supervisor_start, gfxstack_supervisor_end},
          .driver = {gfxstack_driver_start, gfxstack_driver_end},
          .sweep = {gfxstack_sweep_start, gfxstack_sweep_end},
          .empty = {gfxstack_empty_start, gfxstack_empty_end}};
}

}  // namespace gfxstack::cli
