#include "cli/output.hpp"

#include <unistd.h>

#include <cstdio>

#include "base/util/error.hpp"
#include "base/util/file.hpp"

namespace gfxstack::cli {

void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    throw util::errno_error("cannot write to standard output");
}

bool wants_colour() {
  return isatty(STDOUT_FILENO) == 1 && !util::environment_variable("NO_COLOR") &&
         util::environment_variable("TERM") != "dumb";
}

}  // namespace gfxstack::cli
