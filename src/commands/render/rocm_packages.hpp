#pragma once

// What each route to ROCm installs with the package manager.

#include "commands/render/draft.hpp"

namespace gfxstack::render {

// The arguments of the script add-amd-repository.
Words amd_repository_arguments(const Draft& draft);

Words rocm_run_time_packages(const Draft& draft);
Words rocm_compiler_packages(const Draft& draft);
// For a build that links to more than HIP. On the other routes the spec or the base brings them.
Words rocm_library_packages(const Draft& draft);

}  // namespace gfxstack::render
