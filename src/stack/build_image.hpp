#pragma once

#include <optional>
#include <string>

#include "engine/engine.hpp"
#include "stack/build_log.hpp"
#include "stack/plan.hpp"

namespace gfxstack::stack {

// Makes the plan's Debian base, if it has one, or takes it from `cache`, and puts it into the context.
void provide_base(const Plan& plan, const util::Path& context, const std::optional<util::Path>& cache,
                  const BuildLog& log);

// Has the engine build a complete context. Returns the id of the image, which has no name yet.
std::string build_image(const Plan& plan, const engine::Engine& engine, const engine::BuildJob& job,
                        const BuildLog& log);

}  // namespace gfxstack::stack
