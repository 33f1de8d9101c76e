#pragma once

// What each route to ROCm installs with the package manager.

#include "commands/render/plan_writer.hpp"

namespace gfxstack::render {

// The arguments of the script add-amd-repository.
Words amd_repository_arguments(const PlanWriter& writer);

Command rocm_run_time_packages(const PlanWriter& writer);
Words rocm_compiler_packages(const PlanWriter& writer);
// Returns the packages of the catalogue's `rocm_libraries`. AMD's wheels and most bases have them already.
Words rocm_library_packages(const PlanWriter& writer, const Words& libraries);

}  // namespace gfxstack::render
