#pragma once

// Restricted machines, CI runners above all, cannot start an engine's usual containers or give them a network. A build
// starts with the engine's defaults. After a step fails, steps of our own show what the engine can do, and isolation is
// given up only if they show that it must be. What the failed step printed is never looked at.

#include <functional>
#include <optional>
#include <string>

#include "inputs/engine/build_output.hpp"
#include "inputs/engine/engine.hpp"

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

struct Isolation {
  Sandbox sandbox = Sandbox::standard;  // the one to start with; it becomes the one that worked
  bool may_weaken = true;
  std::string base_stage;     // the start of the Containerfile: an image with a shell, in which the probes run
  std::string network_probe;  // a RUN that prints "probe: reached WHAT" for all that it can reach, and then fails
};

BuildResult build_with_fallback(const Engine& engine, const BuildJob& job, const BuildObserver& observer,
                                Isolation& isolation);

}  // namespace gfxstack::engine
