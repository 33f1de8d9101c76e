#pragma once

// `doctor` gathers a Subject: the host's GPUs and settings as one process sees them, the engine, and what `check` finds
// in the image for those GPUs. Each rule reads the Subject and adds findings, whose help is the command that fixes
// them. `run` applies the same rules before it starts a container.

#include <optional>
#include <string>

#include "commands/doctor/subject.hpp"

namespace gfxstack::doctor {

// Whom `doctor` is asked about: the calling process, unless there is a container.
struct DoctorRequest {
  host::Sysroot root;
  data::DataFiles data;
  const ScannedImage* image = nullptr;
  std::optional<engine::Runner> runner;
  std::optional<engine::Container> container;
  Variables variables;  // laid over its own
};

Subject examine(const DoctorRequest& doctor_request);

}  // namespace gfxstack::doctor
