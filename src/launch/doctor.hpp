#pragma once

#include <optional>
#include <string>

#include "launch/situation.hpp"

namespace gfxstack::launch {

// Whom `doctor` is asked about: the calling process, unless there is a container.
struct Patient {
  host::Sysroot root;
  gpu::DataFiles data;
  const ScannedImage* image = nullptr;
  std::optional<engine::Runner> runner;
  std::optional<engine::Container> container;
  Variables variables;  // laid over its own
};

Situation examine(const Patient& patient);

}  // namespace gfxstack::launch
