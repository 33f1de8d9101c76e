#pragma once

// What the commands that read a spec share.

#include "cli/command.hpp"
#include "spec/spec.hpp"

namespace gfxstack::cli {

Option spec_option();
Option spec_gpu_option();
spec::Spec load_spec(const Arguments& arguments);

}  // namespace gfxstack::cli
