#pragma once

#include "base/util/file.hpp"
#include "commands/render/module_text.hpp"

namespace gfxstack::render {

// Writes NAME/VERSION.lua and its wrappers under a folder of modules, and returns the former's path.
util::Path write_module(const Module& module, const util::Path& modules);

}  // namespace gfxstack::render
