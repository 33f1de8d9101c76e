#include "cli/progress.hpp"

#include <cstdio>

#include "base/util/mask.hpp"
#include "base/util/text.hpp"

namespace gfxstack::cli {

void print_progress(std::string_view lines) {
  for (const std::string_view line : util::split(lines, "\n"))
    std::fputs((util::printable(util::mask_addresses(line)) + "\n").c_str(), stderr);
}

}  // namespace gfxstack::cli
