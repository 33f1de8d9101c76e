#pragma once

#include "cli/command.hpp"
#include "host/sysroot.hpp"

namespace gfxstack::cli {

// For every command that reads the host.
Option sysroot_option();
// This machine, unless --sysroot names a folder. One that does not exist is an Error.
host::Sysroot sysroot_from(const Arguments& arguments);

}  // namespace gfxstack::cli
