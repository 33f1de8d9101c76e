// What keeps torch, its companions and Triton to one ROCm build.

#include <fmt/core.h>

#include "base/util/names.hpp"
#include "commands/lock/package_lists.hpp"
#include "commands/lock/python.hpp"
#include "commands/lock/torch_choice.hpp"

namespace gfxstack::lock {
namespace {

using spec::LockedPackage;
using From = LockedPackage::From;

// "rocm7.14.0" of 2.12.0+rocm7.14.0.
std::string build_of(const LockedPackage& torch) {
  const std::string_view local = python::local_version(torch.version);
  if (!util::contains(local, "rocm")) return "";
  std::string_view build = local.substr(local.find("rocm"));
  build = build.substr(0, build.find_first_not_of("0123456789.", 4));
  return std::string(build.substr(0, build.find_last_not_of('.') + 1));
}

}  // namespace

// One multi-arch index serves several releases. Of an index that the spec names, only the spec knows which.
std::string PythonResolver::wanted_release() const {
  if (chosen_.choice.rocm_from == spec::RocmSource::amd_wheels && !spec_.rocm_version.empty())
    return spec_.rocm_version;
  const std::vector<catalogue::TorchIndex> rows = catalogue::torch_indexes(data_);
  const catalogue::TorchIndex* row = util::find_named(rows, choice_.torch_row);
  if (row == nullptr || !asked_.torch_index.empty()) return "";
  return spec_.rocm_version.empty() ? row->rocm : util::Version(spec_.rocm_version).major_minor();
}

void PythonResolver::use_torch_index() {
  if (choice_.torch_index.empty()) throw util::Error(*chosen_.no_torch);
  uses_torch_index_ = true;
  try {
    family_.fetch(choice_.torch_index, torch_family_, stacks_, spec_.gpus, access_);
  } catch (const util::Error& error) {
    throw util::Error(fmt::format("cannot read the index {}: {}", choice_.torch_index, error.what()),
                      error.help().empty() ? "python.torch_index can name a mirror of it" : error.help());
  }
  // PyTorch's and vLLM's builds require the device wheels of every GPU.
  for (const std::string& name : family_.of_other_gpus()) util::add_once(request_.dropped, name);
  std::string build = "rocm";
  if (const std::string release = wanted_release(); !release.empty() && family_.has("rocm")) {
    build += release;
    request_.constraints.push_back("rocm==" + release + ".*");
  }
  family_.keep_build("torch", build);
  for (const auto& companion : torch_family_.companions()) family_.keep_build(companion.name, build);
  if (!choice_.torch_range.empty()) request_.constraints.push_back("torch" + choice_.torch_range);
  if (chosen_.choice.rocm_from == spec::RocmSource::amd_wheels) {
    if (!family_.has("rocm"))
      throw util::Error("the index " + choice_.torch_index + " has no wheels of ROCm",
                        "take ROCm from elsewhere with rocm.from");
    request_.requirements.emplace_back("rocm[libraries]");
  }
  if (!family_.has("torch") && !is_provided("torch") && brings_torch(spec_, data_))
    throw util::Error(fmt::format("the index {} has no build of torch for {}", choice_.torch_index, build),
                      "check its address, its credentials and rocm.version");
}

std::vector<std::string> PythonResolver::with_device_extras(std::vector<std::string> requirements,
                                                            const Packages& packages) const {
  if (!family_.has_device_wheels()) return requirements;
  std::vector<std::string> extras;
  for (const gpu::Gpu& gpu : spec_.gpus) util::add_once(extras, "device-" + gpu.target.processor);
  for (const std::string& name : stacks_.with_device_extras)
    if (find_package(packages, name) != nullptr && !is_provided(name))
      util::add_once(requirements, name + "[" + util::join(extras, ",") + "]");
  return requirements;
}

// Patterns cannot be given to uv, so what matches one is dropped once it has shown up.
bool PythonResolver::drop_unwanted(const Packages& packages) {
  std::vector<std::string> patterns;
  patterns.reserve(asked_.exclude.size());
  for (const std::string& pattern : asked_.exclude) patterns.push_back(util::normal_name(pattern));
  std::vector<std::string> for_cuda;
  std::vector<std::string> excluded;
  for (const Resolved& resolved : packages) {
    const std::string& name = resolved.package.name;
    if (is_provided(name) || util::has(request_.dropped, name)) continue;
    if (util::matches_any(patterns, name)) excluded.push_back(name);
    if (torch_family_.is_cuda_only(name) && !any_requires(request_.requirements, name)) for_cuda.push_back(name);
  }
  // What is excluded may be all that brought the others.
  if (excluded.empty()) refuse_cuda_builds(packages, for_cuda);
  if (excluded.empty() && !for_cuda.empty())
    notify_("left out because they are only for CUDA: " + util::join(for_cuda, ", "));
  util::append(request_.dropped, excluded.empty() ? for_cuda : excluded);
  return !excluded.empty() || !for_cuda.empty();
}

// Each step depends on what the resolution before it brought. Returns whether another is needed.
bool PythonResolver::settle_family(const Packages& packages) {
  const auto is_from_family_index = [&](const Resolved& each) {
    const LockedPackage& package = each.package;
    return torch_family_.needs_rocm_index(package.name) && !torch_family_.is_triton(package.name) &&
           !is_provided(package.name) && package.from == From::index;
  };
  if (!uses_torch_index_ && choice_.torch_from == spec::TorchSource::index &&
      std::ranges::any_of(packages, is_from_family_index)) {
    use_torch_index();
    return true;
  }
  if (!std::exchange(triton_is_settled_, true)) {
    // A torch that names no Triton of its own requires plain `triton`, which was dropped with everyone else's.
    const bool has_one =
        std::ranges::any_of(packages,
                            [&](const Resolved& each) { return torch_family_.is_triton(each.package.name); }) ||
        std::ranges::any_of(provided_, [&](const Provided& each) {
          return each.name != "triton" && torch_family_.is_triton(each.name);
        });
    const bool is_excluded = util::has(first_request().dropped, "triton");
    if (!has_one && !is_excluded && std::erase(request_.dropped, "triton") > 0) return true;
  }
  const std::vector<std::string> requirements = with_device_extras(request_.requirements, packages);
  if (requirements != request_.requirements) {
    request_.requirements = requirements;
    return true;
  }
  return drop_unwanted(packages);
}

// On AMD's indexes the companions accept any torch, and the newest of each would be taken.
PythonResolver::Packages PythonResolver::resolve_with_companions() {
  UvRequest request = request_;
  std::optional<NoSolution> first_failure;
  while (true) {
    Packages packages;
    try {
      packages = run_uv(request, family_, access_);
    } catch (const NoSolution&) {
      if (first_failure) throw NoSolution(*first_failure);
      throw;
    }
    const LockedPackage* torch = find_package(packages, "torch");
    if (torch == nullptr || !uses_torch_index_) return packages;
    const util::Version version(torch->version);
    UvRequest paired = request;
    FamilyIndex family = family_;
    bool is_paired = true;
    for (const auto& companion : torch_family_.companions()) {
      const LockedPackage* found = find_package(packages, companion.name);
      if (!companion.major || found == nullptr || found->from != From::index || is_provided(companion.name) ||
          !family.has(companion.name))
        continue;
      const util::Version series(companion.series_for(version.part(1)));
      const util::Version its(util::Version(found->version).major_minor());
      // Elsewhere an older one says itself which torch it accepts.
      const bool must_equal = family.has("rocm");
      is_paired = is_paired && (must_equal ? its == series : its <= series) &&
                  (!must_equal || build_of(*found) == build_of(*torch));
      paired.constraints.push_back(
          must_equal ? fmt::format("{}=={}.*", companion.name, series.major_minor())
                     : fmt::format("{}<{}.{}.dev0", companion.name, series.part(0), series.part(1) + 1));
      if (must_equal && family.has_build(companion.name, build_of(*torch)))
        family.keep_build(companion.name, build_of(*torch));
    }
    if (is_paired) return packages;
    paired.constraints.push_back("torch==" + torch->version);
    try {
      return run_uv(paired, family, access_);
    } catch (const NoSolution& failure) {
      if (!first_failure) first_failure = failure;
      request.constraints.push_back("torch<" + version.major_minor() + ".dev0");
    }
  }
}

void PythonResolver::verify(const Packages& packages) const {
  // The general Triton has a back end for AMD too, and only a torch that was built for another can be at odds with it.
  const bool has_torch =
      find_package(packages, "torch") != nullptr && choice_.torch_from != spec::TorchSource::component;
  for (const Resolved& resolved : packages) {
    const LockedPackage& package = resolved.package;
    if (!torch_family_.needs_rocm_index(package.name) || package.from != From::index || is_provided(package.name) ||
        family_.has(package.name) || (package.name == "triton" && !has_torch))
      continue;
    throw util::Error(
        fmt::format("{} is required, but {} has no ROCm build of it, and PyPI's build is not for this torch",
                    package.name,
                    uses_torch_index_                               ? choice_.torch_index
                    : choice_.torch_from == spec::TorchSource::base ? "the base"
                                                                    : "the spec"),
        "build it as a component\nor name an index that has it in python.torch_index\nor add it to python.exclude");
  }
  if (!family_.has_device_wheels() || find_package(packages, "rocm") == nullptr || is_provided("rocm")) return;
  // An extra that a package does not have is only a warning to uv.
  for (const gpu::Gpu& gpu : spec_.gpus)
    if (find_package(packages, "rocm-sdk-device-" + gpu.target.processor) == nullptr)
      throw util::Error(fmt::format("the index {} has no device wheels for {}", choice_.torch_index, gpu.label()));
}

}  // namespace gfxstack::lock
