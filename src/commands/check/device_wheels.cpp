#include "commands/check/device_wheels.hpp"
#include <algorithm>
#include "commands/check/subject.hpp"

namespace gfxstack::check {

std::vector<std::string> absent_device_wheels(const inventory::Package& package, const rootfs::Environment& environment,
                                              const std::string& processor) {
  std::vector<std::string> absent;
  for (const std::string& text : package.requirements()) {
    const auto requirement = python::Requirement::parse(text);
    // Such an extra is only one way to get ROCm. Once that package is there, its own extra is judged.
    if (requirement.name != kRocmPackage && requirement.extra() == "device-" + processor &&
        environment.find_distribution(requirement.name) == nullptr)
      absent.push_back(requirement.name);
  }
  return absent;
}

namespace {

bool has_code_for(const inventory::Package& package, const GpuCoverage& gpu, const Subject& subject) {
  bool has_code = false;
  for (std::size_t index = 0; index < subject.code.rows().size(); ++index) {
    const Row& row = subject.code.rows()[index];
    if (row.package != &package || row.pieces.empty()) continue;
    if (row.role.is_needed() && gpu.usual().rows[index].support <= Support::partial) return false;
    has_code = true;
  }
  return has_code;
}

}  // namespace

std::vector<MissingWheels> missing_device_wheels(const Subject& subject, const GpuCoverage& gpu) {
  const std::string& processor = gpu.usual().device.target.processor;
  std::vector<MissingWheels> missing;
  for (const rootfs::Environment& environment : subject.system.environments) {
    for (const inventory::Package* package : environment.distributions) {
      std::vector<std::string> names = absent_device_wheels(*package, environment, processor);
      if (names.empty()) continue;
      missing.push_back({package, std::move(names),
                         package->id.name + "[device-" + processor + "]==" + package->id.version,
                         has_code_for(*package, gpu, subject)});
    }
  }
  return missing;
}

}  // namespace gfxstack::check
