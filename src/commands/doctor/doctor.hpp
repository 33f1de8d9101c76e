#pragma once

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
