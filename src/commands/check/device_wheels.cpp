#include "commands/check/device_wheels.hpp"

namespace gfxstack::check {

std::vector<std::string> absent_device_wheels(const inventory::Package& package, const rootfs::Environment& environment,
                                              const std::string& processor) {
  std::vector<std::string> absent;
  for (const std::string& text : package.requirements()) {
    const auto requirement = python::Requirement::parse(text);
    if (requirement.extra() == "device-" + processor && environment.find_distribution(requirement.name) == nullptr)
      absent.push_back(requirement.name);
  }
  return absent;
}

}  // namespace gfxstack::check
