#pragma once

#include <string>
#include <vector>

#include "commands/check/gpu_stack.hpp"
#include "domain/catalogue/hip_runtime.hpp"
#include "domain/gpu/match.hpp"
#include "inputs/binary/gpu_code.hpp"
#include "inputs/inventory/inventory.hpp"

namespace gfxstack::check {

// A copy of HIP in the artifact. An empty version is not known, and then sets no limit.
struct HipRuntime {
  const inventory::Node* library = nullptr;
  util::Version hip;
  util::Version rocr;
  bool loads_related_code = false;
};

std::vector<HipRuntime> find_hip_runtimes(const inventory::Inventory& inventory, const catalogue::HipHistory& history);

// Returns the ROCm release that has that version of HIP: "6.4", "10.1", or "6" where no more is known.
std::string release_name(const util::Version& hip, const catalogue::HipHistory& history);

// Returns the ROCm release for which a ROCm torch was built.
std::string release_of(const rootfs::Torch& torch, const catalogue::HipHistory& history);

// Returns whether more than the major version is known.
bool is_exact(const util::Version& hip);

// The one that the run loads, or null.
const HipRuntime* runtime_in(const Run* run, const std::vector<HipRuntime>& runtimes);

// The one that is loaded with the file, or else that lies closest to it. It has no library if there is none.
HipRuntime runtime_for(const inventory::Node& file, const GpuStack& stack, const std::vector<HipRuntime>& runtimes);

// What the run time makes of one bundle on one device.
struct Selection {
  gpu::Match match = gpu::Match::none;
  const binary::CodeObject* entry = nullptr;
  std::string obstacle;  // if there is code for the device that this run time cannot load: why
};

Selection select_code(const binary::Bundle& bundle, const gpu::Device& device, const HipRuntime& runtime,
                      const catalogue::HipHistory& history);

}  // namespace gfxstack::check
