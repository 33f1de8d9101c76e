#pragma once

#include <optional>
#include <string>

#include "commands/doctor/situation.hpp"

namespace gfxstack::doctor {

// Whom `doctor` is asked about: the calling process, unless there is a container.
struct Patient {
  host::Sysroot root;
  data::DataFiles data;
  const ScannedImage* image = nullptr;
  std::optional<engine::Runner> runner;
  std::optional<engine::Container> container;
  Variables variables;  // laid over its own
};

Situation examine(const Patient& patient);

}  // namespace gfxstack::doctor
