// The program in which the sweep opens a library that belongs to no program of the image. The sweep takes over before
// it starts, so this runs only if the sweep could not be loaded.

#include <unistd.h>

[[noreturn]] void start() asm("_start");

void start() { _exit(125); }
