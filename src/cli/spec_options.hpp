#pragma once

// What the commands that read a spec share.

#include "cli/command.hpp"
#include "commands/lock/lock_file.hpp"

namespace gfxstack::cli {

Option spec_option();
Option variant_option();
// SPEC, --variant, --gpu and --locked.
std::vector<Option> spec_options();

// With these GPUs, if there are any, in place of those of --gpu.
spec::Spec load_spec(const Arguments& arguments, const std::vector<std::string>& gpus = {});
lock::LockUse lock_use(const Arguments& arguments);

}  // namespace gfxstack::cli
