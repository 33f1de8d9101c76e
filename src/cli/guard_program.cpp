#include "cli/guard_program.hpp"

// A megabyte as a C++ array would take the compiler many seconds.
asm(".pushsection .rodata\n"
    "gfxstack_guard_start: .incbin \"" GUARD_FILE
    "\"\n"
    "gfxstack_guard_end:\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char gfxstack_guard_start[];
extern "C" [[gnu::visibility("hidden")]] const char gfxstack_guard_end[];

namespace gfxstack::cli {

std::string_view guard_program() { return {gfxstack_guard_start, gfxstack_guard_end}; }

}  // namespace gfxstack::cli
