#pragma once

// Finds software that has no GPU code because it compiles its kernels as it runs.

#include "commands/check/rows.hpp"

namespace gfxstack::check {

// Returns one file for each package, or file of no package, that shows a sign of it:
//
//   - a binary needs or opens hiprtc, comgr or MIGraphX;
//   - a Python package calls hipcc, hiprtc or comgr from its source, has AMD's device bitcode, or hands code objects
//     to HIP although it has none.
//
// A package that has compiled GPU code is judged by that code, so the owners of `members` are left out. So are ROCm's
// own files and CUDA builds, and everything in a root that has no HIP to run the kernels.
std::vector<const inventory::Node*> find_run_time_compilers(const std::vector<Member>& members,
                                                            const rootfs::System& system, const GpuStack& stack,
                                                            const catalogue::Loading& loading, bool has_hip);

}  // namespace gfxstack::check
