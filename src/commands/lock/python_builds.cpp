// The packages of a component's stage.

#include "base/util/text.hpp"
#include "commands/lock/package_lists.hpp"
#include "commands/lock/python.hpp"

namespace gfxstack::lock {

using python::Requirement;
using spec::LockedPackage;

BuildEnvironment PythonResolver::resolve_build(const std::vector<std::string>& requirements) {
  UvRequest request = request_;
  request.requirements = requirements;
  request.preferred = first_of_each(earlier_);
  // What a stage asks for by name need not be as the image has it.
  const auto is_tool = [&](const std::string& name) {
    return any_requires(requirements, name) && !torch_family_.is_member(name);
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
    if (package.from == LockedPackage::From::torch_index)
      request.constraints.push_back(package.name + "==" + package.version);
    if (package.name == "torch" && package.from == LockedPackage::From::url)
      request.constraints.push_back("torch @ " + package.place);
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
    if (in_image != nullptr && in_image->from == LockedPackage::From::torch_index) {
      environment.uses_torch_index = true;
    } else {
      packages.push_back(std::move(resolved));
    }
  }
  environment.packages = finish(std::move(packages), request.provided);
  return environment;
}

}  // namespace gfxstack::lock
