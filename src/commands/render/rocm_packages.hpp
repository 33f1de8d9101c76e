#pragma once

// What each route to ROCm installs with the package manager.

#include "commands/render/plan_writer.hpp"

namespace gfxstack::render {

// The arguments of the script add-amd-repository.
Words amd_repository_arguments(const PlanWriter& writer);

Command rocm_run_time_packages(const PlanWriter& writer);
Words rocm_compiler_packages(const PlanWriter& writer);
// For a build that links to more than HIP. On the other routes the spec or the base brings them.
Words rocm_library_packages(const PlanWriter& writer);

}  // namespace gfxstack::render
