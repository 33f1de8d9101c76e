#pragma once

#include <optional>
#include <string>

#include "inputs/engine/runner.hpp"

namespace gfxstack::run {

// An image as the user named it, and the engine that will start it.
struct Runnable {
  engine::Runner runner;
  std::string name;      // as that engine takes it
  std::string location;  // as `check` takes it
  bool is_here = true;   // if not, it must be pulled
  std::string obstacle;  // why this engine cannot start it as it is
};

// Without a wanted engine: Apptainer for a SIF or a folder, or else the one that has the image, or else the first that
// works. It may not be installed.
Runnable find_runnable(const std::string& image, const std::optional<std::string>& wanted_engine);

}  // namespace gfxstack::run
