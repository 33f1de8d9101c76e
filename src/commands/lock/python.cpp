#include "commands/lock/python.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "commands/lock/package_lists.hpp"
#include "commands/lock/torch_choice.hpp"
#include "domain/python/requirement.hpp"

namespace gfxstack::lock {
namespace {

using python::Requirement;
using spec::LockedPackage;
using From = LockedPackage::From;

std::string name_of_wheel(const util::Path& wheel) {
  const std::string file = wheel.filename();
  return util::normal_name(file.substr(0, file.find('-')));
}

// Leaves the package only those files whose hashes the requirements allow.
void hold_to_hashes(const spec::Hashes& hashes, LockedPackage& package) {
  const auto allowed = hashes.sha256_by_name.find(package.name);
  if (allowed == hashes.sha256_by_name.end()) {
    if (!hashes.are_required) return;
    throw util::Error(
        fmt::format("the requirements have --require-hashes, but no hash for {} {}", package.name, package.version),
        "pin it with a --hash, or take the option out");
  }
  std::erase_if(package.sha256, [&](const std::string& hash) { return !allowed->second.contains(hash); });
  if (package.sha256.empty())
    throw util::Error(
        fmt::format("no file of {} {} that the image can install has a hash that the requirements allow", package.name,
                    package.version),
        "the file may have been replaced, or the hashes may be those of another version, index or platform");
}

std::string address_of(const util::Path& file) {
  return "file://" + util::replace_all(net::percent_encode(std::filesystem::absolute(file).lexically_normal().string()),
                                       "%2F", "/");
}

}  // namespace

PythonResolver::PythonResolver(const spec::Spec& spec, const Chosen& chosen, const data::DataFiles& data,
                               Access& access, std::vector<Provided> provided, std::vector<LockedPackage> earlier,
                               Notify notify)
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
  for (const std::string& index : access_.extra_indexes()) util::add_once(request.extra_indexes, index);
  for (const std::string& page : access_.find_links()) util::add_once(request.find_links, page);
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
    if (!util::contains(pattern, "*")) util::add_once(request.dropped, util::normal_name(pattern));
  for (const std::string& name : torch_family_.cuda_only_patterns())
    if (!util::contains(name, "*") && !any_requires(request.requirements, name) && !is_provided(name))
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

std::vector<LockedPackage> PythonResolver::finish(Packages packages, const std::vector<Provided>& provided) {
  std::vector<LockedPackage> locked;
  for (auto& [package, unhashed, is_compiled] : packages) {
    if (util::find_named(provided, package.name) != nullptr) {
      if (package.from == From::index) continue;
      throw util::Error(package.name +
                            " is requested by URL, but it is already in the base or built as a component, so it cannot "
                            "also be downloaded",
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
  refuse_named_cuda_builds();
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
  for (LockedPackage& package : image_) hold_to_hashes(asked_.hashes, package);
  earlier_.insert(earlier_.begin(), image_.begin(), image_.end());
  return image_;
}

}  // namespace gfxstack::lock
