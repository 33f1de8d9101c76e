#include <fmt/core.h>

#include <algorithm>

#include "base/util/names.hpp"
#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

std::uint64_t bytes_of(const inventory::Package& package) {
  std::uint64_t bytes = 0;
  if (const inventory::PackageRecord* record = package.record())
    for (const inventory::FileClaim& claim : record->claims) bytes += claim.size.value_or(0);
  return bytes;
}

// Of all that is only for CUDA, this rule is about NVIDIA's own libraries, which take gigabytes.
bool is_cuda_runtime_wheel(const inventory::Package& package, const python::TorchFamily& family) {
  const std::string name = util::normal_name(package.id.name);
  if (!family.is_cuda_only(name)) return false;
  const auto is_library = [](const std::string& path) { return path.starts_with("nvidia/"); };
  return util::glob_match("*-cu1?", name) || name.starts_with("nvidia-cu") ||
         (package.record() != nullptr && std::ranges::any_of(package.record()->files, is_library));
}

void check_stray_cuda_wheels(const Subject& subject, Findings& findings) {
  for (const rootfs::Environment& environment : subject.system.environments) {
    // Beside a CUDA torch they are part of a larger fault.
    if (!subject.is_for_rocm(environment)) continue;
    std::vector<const inventory::Node*> files;
    std::vector<std::string> names;
    std::uint64_t bytes = 0;
    for (const inventory::Package* package : environment.distributions) {
      if (!is_cuda_runtime_wheel(*package, subject.knowledge.torch_family)) continue;
      files.push_back(package->metadata);
      names.push_back(package->id.name);
      bytes += bytes_of(*package);
    }
    if (names.empty()) continue;
    findings.add(Severity::warning,
                 fmt::format("{} of NVIDIA's libraries are installed, which no AMD GPU uses: {}",
                             util::human_bytes(bytes), util::some_of(names, 3)),
                 files);
  }
}

}  // namespace

extern const Rule stray_cuda_wheels{
    .id = "stray-cuda-wheels",
    .summary = "nvidia-* wheels are installed beside a ROCm stack",
    .why =
        "They take gigabytes, and show that some install resolved to a CUDA build, which may since have been replaced.",
    .remedy =
        "find the install that pulls them in and constrain its torch version; uninstalling in a later layer saves "
        "nothing",
    .bad = "torch /site 2.9.1 hip=6.4\npip /site nvidia-cublas-cu12 12.8",
    .good = "torch /site 2.9.1 hip=6.4\npip /site nvidia-ml-py 13.580",
    .check = check_stray_cuda_wheels,
};

}  // namespace gfxstack::check
