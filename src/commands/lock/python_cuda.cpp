// Refuses programs that are built for CUDA. Leaving NVIDIA's libraries out would let them resolve, but not run.

#include <fmt/core.h>

#include "base/util/names.hpp"
#include "commands/lock/package_lists.hpp"
#include "commands/lock/python.hpp"

namespace gfxstack::lock {
namespace {

bool has_only_the_general_index(const UvRequest& request) {
  return request.extra_indexes.empty() && request.find_links.empty();
}

}  // namespace

// Such a package often pins a torch that no ROCm index has, and uv would then give only that as the reason.
void PythonResolver::refuse_named_cuda_builds() const {
  if (!has_only_the_general_index(request_)) return;
  for (const std::string& line : request_.requirements) {
    const auto requirement = python::Requirement::parse(line);
    const std::string way = torch_family_.way_to_rocm_build(requirement.name);
    if (!way.empty() && !util::contains(line, "@") && !util::contains(line, "+") && !is_provided(requirement.name) &&
        (requirement.marker.empty() || requirement.surely_applies(choice_.version)))
      throw util::Error(fmt::format("PyPI's {} is built only for CUDA", requirement.name), way);
  }
}

// `for_cuda` are NVIDIA's libraries among the packages, which are about to be left out.
void PythonResolver::refuse_cuda_builds(const Packages& packages, const std::vector<std::string>& for_cuda) const {
  const auto may_be_for_cuda = [&](const spec::LockedPackage& package) {
    return package.from == spec::LockedPackage::From::index && !is_provided(package.name) &&
           !family_.has(package.name) && !util::has(for_cuda, package.name) &&
           !util::contains(python::local_version(package.version), "rocm");
  };
  for (const Resolved& resolved : packages) {
    const spec::LockedPackage& package = resolved.package;
    const std::string way = torch_family_.way_to_rocm_build(package.name);
    // A private index may have a ROCm build under the plain version, but that would not bring NVIDIA's libraries.
    if (!way.empty() && may_be_for_cuda(package) && (has_only_the_general_index(request_) || !for_cuda.empty()))
      throw util::Error(fmt::format("{} {} is built only for CUDA", package.name, package.version),
                        way + "\nif another package brings it and works without it, add it to python.exclude");
  }
  if (for_cuda.empty()) return;
  auto requirers = find_requirers(request_, family_, access_);
  for (const std::string& library : for_cuda)
    for (const Resolved& resolved : packages)
      if (const spec::LockedPackage& package = resolved.package;
          resolved.is_compiled && util::has(requirers[library], package.name) && may_be_for_cuda(package) &&
          !torch_family_.is_optionally_cuda(package.name) && !torch_family_.is_cuda_only(package.name))
        throw util::Error(
            fmt::format("{} {} is compiled and requires {}, so it is built for CUDA", package.name, package.version,
                        library),
            fmt::format(
                "use its ROCm build, or build it as a component\nif it works without {0}, add {0} to python.exclude",
                library));
}

}  // namespace gfxstack::lock
