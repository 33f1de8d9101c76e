#pragma once

// Restricted machines, CI runners above all, cannot start an engine's usual containers or give them a network.
// A build starts with the engine's defaults, and gives up isolation only when a failure shows that it must.

#include <optional>
#include <string>

#include "engine/build_output.hpp"
#include "engine/engine.hpp"

namespace gfxstack::engine {

struct BuildObserver {
  LineHandler on_line;  // all of the engine's output
  std::function<void(const Step&)> on_step;
  LineHandler on_note;
};

struct BuildResult {
  std::optional<std::string> image_id;  // unless it failed; empty if the job keeps no image
  Step failed_step;
};

// `base_stage` is the start of the Containerfile: an image with a shell, in which to try what can run. `sandbox` is
// the one to start with, and becomes the one that worked.
BuildResult build_with_fallback(const Engine& engine, const BuildJob& job, const std::string& base_stage,
                                const BuildObserver& observer, Sandbox& sandbox);

}  // namespace gfxstack::engine
