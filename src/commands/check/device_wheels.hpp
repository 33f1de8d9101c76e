#pragma once

#include <string>
#include <vector>

#include "inputs/rootfs/python.hpp"

namespace gfxstack::check {

struct GpuCoverage;
struct Subject;

// The package whose extras bring the device wheels of all rocm-sdk-* packages.
inline constexpr std::string_view kRocmPackage = "rocm";

// Returns the distributions that the package's extra device-PROCESSOR asks for and the environment lacks.
std::vector<std::string> absent_device_wheels(const inventory::Package& package, const rootfs::Environment& environment,
                                              const std::string& processor);

// The device wheels that one package lacks for one GPU.
struct MissingWheels {
  const inventory::Package* package = nullptr;
  std::vector<std::string> names;
  std::string requirement;  // which installs them
  bool is_served = false;   // the code is there by another route, such as a wheel for the whole family
};

std::vector<MissingWheels> missing_device_wheels(const Subject& subject, const GpuCoverage& gpu);

}  // namespace gfxstack::check
