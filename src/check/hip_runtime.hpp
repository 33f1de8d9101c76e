#pragma once

#include <string>
#include <vector>

#include "binary/gpu_code.hpp"
#include "catalogue/hip_runtime.hpp"
#include "gpu/match.hpp"
#include "inventory/inventory.hpp"

namespace gfxstack::check {

// A copy of HIP in the artifact. An empty version is not known, and then sets no limit.
struct HipRuntime {
  const inventory::Node* library = nullptr;
  util::Version hip;
  util::Version rocr;
  bool loads_related_code = false;
};

std::vector<HipRuntime> find_hip_runtimes(const inventory::Inventory& inventory, const catalogue::HipHistory& history);

// The one that lies closest to the file, as a wheel's own copy does. It has no library if there is none.
HipRuntime nearest_runtime(const std::vector<HipRuntime>& runtimes, const inventory::Node& file);

// What the run time makes of one bundle on one device.
struct Selection {
  gpu::Match match = gpu::Match::none;
  const binary::CodeObject* entry = nullptr;
  std::string obstacle;  // if there is code for the device that this run time cannot load: why
};

Selection select_code(const binary::Bundle& bundle, const gpu::Device& device, const HipRuntime& runtime,
                      const catalogue::HipHistory& history);

}  // namespace gfxstack::check
