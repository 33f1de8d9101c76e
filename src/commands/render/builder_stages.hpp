#pragma once

// The two stages from which every component's starts.

#include "commands/render/plan_writer.hpp"

namespace gfxstack::render {

inline constexpr const char* kBuilderStage = "builder";

// Whether components' steps have mounts. Where the spec can do without, a rendered Containerfile does.
bool components_have_mounts(const PlanWriter& writer);

void add_builder_stages(PlanWriter& writer, const std::string& foundation);

// Returns instructions through which programs that were built against ROCm's wheels find them.
Instructions register_rocm_wheels(const PlanWriter& writer);

}  // namespace gfxstack::render
