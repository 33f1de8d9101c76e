// libstdc++'s headers call this where they would throw, and libstdc++ itself is not linked.

#include <cstdlib>

[[noreturn]] void out_of_range() asm("_ZSt24__throw_out_of_range_fmtPKcz");

void out_of_range() { std::abort(); }
