#pragma once

// Decides each file's role. The evidence comes first: what the user named, what the container starts, what the loader
// loads, and what a package is for. data/libraries.toml and data/loading.toml add what cannot be seen in the files.

#include "commands/check/gpu_stack.hpp"

namespace gfxstack::check {

// Returns whether the user named the file, or a spec built it.
bool is_insisted_on(const inventory::Node& file, const inventory::Inventory& inventory);

// Returns whether the file is a part of ROCm itself, by its name or its place.
bool is_part_of_rocm(const inventory::Node& file, const catalogue::Loading& loading);

// Returns whether the file's package says by its name or version that it is for AMD's GPUs.
bool is_in_package_for_rocm(const inventory::Node& file, const catalogue::Loading& loading);

// Returns the role of a program, or of a library that nothing else needs.
Role role_of_root(const inventory::Node& file, const rootfs::System& system, const Reach& reach,
                  const Knowledge& knowledge);

// Raises the roles of the runs of each package that would otherwise have no way to the GPU.
void raise_only_ways(std::vector<Run>& runs, const catalogue::Loading& loading);

// Returns the role of a file's GPU code, or of the kernels that it compiles or loads. `library` may be null.
Role role_of_code(const inventory::Node& file, const catalogue::Library* library, const rootfs::System& system,
                  const GpuStack& stack);

inline constexpr std::string_view kPassedOver = "copies and builds that would not be loaded";

}  // namespace gfxstack::check
