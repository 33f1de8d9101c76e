#pragma once

#include "stack/module_text.hpp"
#include "util/file.hpp"

namespace gfxstack::stack {

// Writes NAME/VERSION.lua and its wrappers under a folder of modules, and returns the former's path.
util::Path write_module(const Module& module, const util::Path& modules);

}  // namespace gfxstack::stack
