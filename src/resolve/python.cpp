#include "resolve/python.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resolve/torch_choice.hpp"
#include "system/requirement.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace gfxstack::resolve {
namespace {

using spec::LockedPackage;
using system::Requirement;
using From = LockedPackage::From;

const LockedPackage* find(const std::vector<Resolved>& packages, const std::string& name) {
  const auto found = std::ranges::find(packages, name, [](const Resolved& each) { return each.package.name; });
  return found == packages.end() ? nullptr : &found->package;
}

bool names(const std::vector<std::string>& lines, const std::string& name) {
  return std::ranges::any_of(lines, [&](const std::string& line) { return Requirement::parse(line).name == name; });
}

std::vector<LockedPackage> first_of_each(const std::vector<LockedPackage>& packages) {
  std::vector<LockedPackage> first;
  for (const LockedPackage& package : packages)
    if (util::find_named(first, package.name) == nullptr) first.push_back(package);
  return first;
}

bool is_triton(const std::string& name) { return name == "triton" || name.ends_with("triton-rocm"); }

std::string name_of_wheel(const util::Path& wheel) {
  const std::string file = wheel.filename();
  return system::normal_name(file.substr(0, file.find('-')));
}

std::string address_of(const util::Path& file) {
  return "file://" + util::replace_all(net::percent_encode(std::filesystem::absolute(file).lexically_normal().string()),
                                       "%2F", "/");
}

// "rocm7.14.0" of 2.12.0+rocm7.14.0.
std::string build_of(const LockedPackage& torch) {
  const std::string_view local = system::local_version(torch.version);
  if (!util::contains(local, "rocm")) return "";
  std::string_view build = local.substr(local.find("rocm"));
  build = build.substr(0, build.find_first_not_of("0123456789.", 4));
  return std::string(build.substr(0, build.find_last_not_of('.') + 1));
}

}  // namespace

PythonResolver::PythonResolver(const spec::Spec& spec, const Chosen& chosen, const gpu::DataFiles& data, Access& access,
                               std::vector<Provided> provided, std::vector<LockedPackage> earlier, Notify notify)
    : spec_(spec),
      asked_(*spec.python),
      chosen_(chosen),
      choice_(*chosen.choice.python),
      data_(data),
      stacks_(data),
      access_(access),
      provided_(std::move(provided)),
      earlier_(std::move(earlier)),
      notify_(std::move(notify)),
      request_(first_request()) {}

bool PythonResolver::is_provided(const std::string& name) const { return util::find_named(provided_, name) != nullptr; }

UvRequest PythonResolver::first_request() const {
  UvRequest request{.python = choice_.version,
                    .glibc = chosen_.choice.glibc,
                    .index = asked_.index.empty() ? access_.index_mirror() : asked_.index,
                    .extra_indexes = asked_.extra_indexes,
                    .find_links = asked_.find_links,
                    .requirements = asked_.packages,
                    .constraints = asked_.constraints,
                    .overrides = asked_.overrides,
                    .dropped = choice_.left_out,
                    .provided = provided_,
                    .preferred = first_of_each(earlier_)};
  for (const util::Path& wheel : asked_.wheels) {
    if (!std::filesystem::is_regular_file(spec_.folder / wheel))
      throw util::Error("there is no wheel at " + (spec_.folder / wheel).string());
    request.requirements.push_back(name_of_wheel(wheel) + " @ " + address_of(spec_.folder / wheel));
  }
  for (const Provided& package : provided_)
    if (package.is_built) request.requirements.push_back(package.name);
  if (std::ranges::any_of(spec_.components, [](const spec::Component& each) { return each.known.uses_torch; }))
    request.requirements.emplace_back("torch");
  for (const std::string& pattern : asked_.exclude)
    if (!util::contains(pattern, "*")) util::add_once(request.dropped, system::normal_name(pattern));
  for (const std::string& name : stacks_.cuda_only)
    if (!util::contains(name, "*") && !names(request.requirements, name) && !is_provided(name))
      util::add_once(request.dropped, name);
  std::vector<std::string> own = request.requirements;
  util::append(own, asked_.constraints);
  util::append(own, asked_.overrides);
  for (const std::string& floor : stacks_.floors) {
    const std::string name = Requirement::parse(floor).name;
    const bool is_pinned = std::ranges::any_of(own, [&](const std::string& line) {
      const Requirement requirement = Requirement::parse(line);
      return util::contains(line, "://") ? util::contains(line, name)
                                         : requirement.name == name && !requirement.specifier.empty();
    });
    if (!is_pinned && !is_provided(name)) request.constraints.push_back(floor);
  }
  return request;
}

// One multi-arch index serves several releases. Of an index that the spec names, only the spec knows which.
std::string PythonResolver::wanted_release() const {
  if (chosen_.choice.rocm_from == spec::RocmSource::amd_wheels && !spec_.rocm_version.empty())
    return spec_.rocm_version;
  const std::vector<catalogue::TorchIndex> rows = catalogue::torch_indexes(data_);
  const catalogue::TorchIndex* row = util::find_named(rows, choice_.torch_row);
  return row != nullptr && asked_.torch_index.empty() ? row->rocm : "";
}

void PythonResolver::use_torch_index() {
  if (choice_.torch_index.empty()) throw util::Error(*chosen_.no_torch);
  uses_torch_index_ = true;
  try {
    family_.fetch(choice_.torch_index, stacks_, spec_.gpus, access_);
  } catch (const util::Error& error) {
    throw util::Error(fmt::format("cannot read the index {}: {}", choice_.torch_index, error.what()),
                      error.help().empty() ? "python.torch_index can name a mirror of it" : error.help());
  }
  std::string build = "rocm";
  if (const std::string release = wanted_release(); !release.empty() && family_.has("rocm")) {
    build += release;
    request_.constraints.push_back("rocm==" + release + ".*");
  }
  family_.keep_build("torch", build);
  for (const auto& companion : stacks_.companions) family_.keep_build(companion.name, build);
  if (!choice_.torch_range.empty()) request_.constraints.push_back("torch" + choice_.torch_range);
  if (chosen_.choice.rocm_from == spec::RocmSource::amd_wheels) {
    if (!family_.has("rocm"))
      throw util::Error("the index " + choice_.torch_index + " has no wheels of ROCm",
                        "take ROCm from elsewhere with rocm.from");
    request_.requirements.emplace_back("rocm[libraries]");
  }
  if (!family_.has("torch") && !is_provided("torch") && brings_torch(spec_, data_))
    throw util::Error(fmt::format("the index {} has no build of torch for {}", choice_.torch_index, build),
                      "check its address, its login and rocm.version");
}

std::vector<std::string> PythonResolver::with_device_extras(std::vector<std::string> requirements,
                                                            const Packages& packages) const {
  if (!family_.has_any("*-device-*")) return requirements;
  std::vector<std::string> extras;
  for (const gpu::Gpu& gpu : spec_.gpus) util::add_once(extras, "device-" + gpu.target.processor);
  for (const std::string& name : stacks_.with_device_extras)
    if (find(packages, name) != nullptr && !is_provided(name))
      util::add_once(requirements, name + "[" + util::join(extras, ",") + "]");
  return requirements;
}

// Patterns cannot be given to uv, so what matches one is dropped once it has shown up.
bool PythonResolver::drop_unwanted(const Packages& packages) {
  std::vector<std::string> patterns;
  patterns.reserve(asked_.exclude.size());
  for (const std::string& pattern : asked_.exclude) patterns.push_back(system::normal_name(pattern));
  std::vector<std::string> for_cuda;
  const std::size_t before = request_.dropped.size();
  for (const Resolved& resolved : packages) {
    const std::string& name = resolved.package.name;
    if (is_provided(name) || util::has(request_.dropped, name)) continue;
    const bool is_for_cuda = util::matches_any(stacks_.cuda_only, name) && !names(request_.requirements, name);
    if (is_for_cuda) for_cuda.push_back(name);
    if (is_for_cuda || util::matches_any(patterns, name)) request_.dropped.push_back(name);
  }
  if (!for_cuda.empty()) notify_("left out, as only for CUDA: " + util::join(for_cuda, ", "));
  return request_.dropped.size() > before;
}

// Each step depends on what the resolution before it brought. Returns whether another is needed.
bool PythonResolver::settle_family(const Packages& packages) {
  const auto is_from_family_index = [&](const Resolved& each) {
    const LockedPackage& package = each.package;
    return util::matches_any(stacks_.family, package.name) && !is_triton(package.name) && !is_provided(package.name) &&
           package.from == From::index;
  };
  if (!uses_torch_index_ && choice_.torch_from == spec::TorchSource::index &&
      std::ranges::any_of(packages, is_from_family_index)) {
    use_torch_index();
    return true;
  }
  if (!std::exchange(triton_is_settled_, true)) {
    // A torch that names no Triton of its own requires plain `triton`, which was dropped with everyone else's.
    const bool has_one =
        std::ranges::any_of(packages, [](const Resolved& each) { return is_triton(each.package.name); }) ||
        std::ranges::any_of(provided_,
                            [](const Provided& each) { return each.name != "triton" && is_triton(each.name); });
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
    const LockedPackage* torch = find(packages, "torch");
    if (torch == nullptr || !uses_torch_index_) return packages;
    const util::Version version(torch->version);
    UvRequest paired = request;
    FamilyIndex family = family_;
    bool is_paired = true;
    for (const auto& companion : stacks_.companions) {
      const LockedPackage* found = find(packages, companion.name);
      if (found == nullptr || found->from != From::index || is_provided(companion.name) || !family.has(companion.name))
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
  const bool has_torch = find(packages, "torch") != nullptr && choice_.torch_from != spec::TorchSource::component;
  for (const Resolved& resolved : packages) {
    const LockedPackage& package = resolved.package;
    if (!util::matches_any(stacks_.family, package.name) || package.from != From::index || is_provided(package.name) ||
        family_.has(package.name) || (package.name == "triton" && !has_torch))
      continue;
    throw util::Error(
        fmt::format("{} is required, but {} has no ROCm build of it, and the general index's is not for this torch",
                    package.name,
                    uses_torch_index_                               ? choice_.torch_index
                    : choice_.torch_from == spec::TorchSource::base ? "the base"
                                                                    : "the spec"),
        "build it as a component\nor name an index that has it in python.torch_index\nor add it to python.exclude");
  }
  if (!family_.has_any("*-device-*") || find(packages, "rocm") == nullptr || is_provided("rocm")) return;
  // An extra that a package does not have is only a warning to uv.
  for (const gpu::Gpu& gpu : spec_.gpus)
    if (find(packages, "rocm-sdk-device-" + gpu.target.processor) == nullptr)
      throw util::Error(fmt::format("the index {} has no device wheels for {}", choice_.torch_index, gpu.label()));
}

std::vector<LockedPackage> PythonResolver::finish(Packages packages, const std::vector<Provided>& provided) {
  std::vector<LockedPackage> locked;
  for (auto& [package, unhashed] : packages) {
    if (util::find_named(provided, package.name) != nullptr) {
      if (package.from == From::index) continue;
      throw util::Error(
          package.name + " is asked for by address, but is in the base or is built, and is never downloaded too",
          "leave it out, or set python.prefix to a new folder");
    }
    if (package.from == From::index && family_.has(package.name)) package.from = From::torch_index;
    if (package.from == From::file) {
      const auto wheel = std::ranges::find(asked_.wheels, package.name, name_of_wheel);
      if (wheel == asked_.wheels.end())
        throw util::Error(package.name + " comes from a file: address", "name a local wheel by its path");
      package.place = *wheel;
      package.sha256 = {access_.sha256_of(address_of(spec_.folder / *wheel))};
    }
    const LockedPackage* earlier = util::find_named(earlier_, package.name);
    if (!unhashed.empty() && earlier != nullptr && earlier->version == package.version &&
        earlier->from == package.from && earlier->place == package.place && earlier->is_source == package.is_source) {
      package.sha256 = earlier->sha256;
    } else {
      for (const std::string& address : unhashed) {
        notify_(fmt::format("downloading {}, for which its index gives no hash",
                            net::percent_decode(util::base_name(address))));
        package.sha256.push_back(access_.sha256_of(address));
      }
    }
    std::ranges::sort(package.sha256);
    locked.push_back(package);
  }
  return locked;
}

std::vector<LockedPackage> PythonResolver::resolve_image() {
  const bool needs_index = chosen_.choice.rocm_from == spec::RocmSource::amd_wheels || brings_torch(spec_, data_);
  if (choice_.torch_from == spec::TorchSource::index ? needs_index : !choice_.torch_index.empty()) use_torch_index();
  if (request_.requirements.empty()) return {};
  // Others ask for `triton` by its general name, and torch brings its own under another.
  util::add_once(request_.dropped, "triton");
  Packages packages;
  try {
    packages = resolve_with_companions();
  } catch (const NoSolution& failure) {
    // Something brings torch after all, and the general index's did not suit it.
    if (uses_torch_index_ || choice_.torch_from != spec::TorchSource::index || !util::contains(failure.help(), "torch"))
      throw;
    use_torch_index();
    packages = resolve_with_companions();
  }
  while (settle_family(packages)) packages = resolve_with_companions();
  verify(packages);
  image_ = finish(std::move(packages), provided_);
  earlier_.insert(earlier_.begin(), image_.begin(), image_.end());
  return image_;
}

BuildEnvironment PythonResolver::resolve_build(const std::vector<std::string>& requirements) {
  UvRequest request = request_;
  request.requirements = requirements;
  request.preferred = first_of_each(earlier_);
  // What a stage asks for by name need not be as the image has it.
  const auto is_tool = [&](const std::string& name) {
    return names(requirements, name) && !util::matches_any(stacks_.family, name);
  };
  std::erase_if(request.dropped, is_tool);
  std::erase_if(request.provided, [&](const Provided& package) {
    return !package.is_built && is_tool(package.name) &&
           std::ranges::any_of(requirements, [&](const std::string& line) {
             const Requirement requirement = Requirement::parse(line);
             return requirement.name == package.name && !requirement.allows(package.version);
           });
  });
  for (std::vector<std::string>* lines : {&request.constraints, &request.overrides})
    std::erase_if(*lines, [&](const std::string& line) {
      const Requirement limit = Requirement::parse(line);
      return is_tool(limit.name) && std::ranges::any_of(requirements, [&](const std::string& own) {
               return Requirement::parse(own).name == limit.name && !Requirement::parse(own).specifier.empty();
             });
    });
  for (const LockedPackage& package : image_) {
    if (package.from == From::torch_index) request.constraints.push_back(package.name + "==" + package.version);
    if (package.name == "torch" && package.from == From::url) request.constraints.push_back("torch @ " + package.place);
  }

  BuildEnvironment environment;
  Packages packages;
  for (Resolved& resolved : run_uv(request, family_, access_)) {
    const std::string name = resolved.package.name;
    const LockedPackage* in_image = util::find_named(image_, name);
    const Provided* provided = util::find_named(request.provided, name);
    if (name == "torch" && in_image == nullptr && provided == nullptr)
      throw util::Error("it builds with torch, which the image does not have", "add torch to python.packages");
    if (provided != nullptr && provided->is_built) environment.built.push_back(name);
    if (in_image != nullptr && in_image->from == From::torch_index) {
      environment.uses_torch_index = true;
    } else {
      packages.push_back(std::move(resolved));
    }
  }
  environment.packages = finish(std::move(packages), request.provided);
  return environment;
}

}  // namespace gfxstack::resolve
