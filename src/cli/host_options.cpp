#include "cli/host_options.hpp"

#include <filesystem>

namespace gfxstack::cli {

Option sysroot_option() {
  return {.name = "--sysroot",
          .value_name = "DIR",
          .help = "Read DIR/sys, DIR/proc and DIR/dev in place of this machine's"};
}

host::Sysroot sysroot_from(const Arguments& arguments) {
  const auto folder = arguments.one("--sysroot");
  if (std::error_code ignored; folder && !std::filesystem::is_directory(*folder, ignored))
    throw util::Error("--sysroot: there is no folder " + *folder, "unpack a capture first, with tar -xpf");
  return host::Sysroot(folder.value_or(""));
}

}  // namespace gfxstack::cli
