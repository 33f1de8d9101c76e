#include "commands/lock/components.hpp"

#include "base/util/lists.hpp"
#include "domain/python/requirement.hpp"
#include "inputs/spec/component_order.hpp"

namespace gfxstack::lock {

ComponentLocker::ComponentLocker(const spec::Spec& spec, const std::vector<spec::LockedComponent>& earlier,
                                 Access& access)
    : spec_(spec) {
  for (const spec::Component& component : spec.components) {
    if (component.is_selftest) continue;
    try {
      spec::LockedComponent pin = pin_source(component, util::find_named(earlier, component.name), access);
      std::vector<std::string> build_requires = component.build_requires;
      if (component.known.uses_torch) build_requires.emplace_back("torch");
      SourceFiles files(component, pin, spec.folder, access);
      if (!component.is_wheel() && !component.known.requirements_file.empty())
        util::append(requirements_of_sources_, requirements_in(component.known.requirements_file, files));
      if (component.is_wheel()) {
        const ExpectedWheel expected = expect_wheel(component, files);
        if (std::ranges::count(locked_, expected.package.name, &spec::LockedComponent::wheel) > 0)
          throw util::Error("another component builds " + expected.package.name + " too");
        pin.wheel = expected.package.name;
        pin.version = expected.package.version;
        pin.requirements = expected.package.requirements;
        util::append(build_requires, expected.build_requires);
      }
      locked_.push_back(std::move(pin));
      build_requires_.push_back(std::move(build_requires));
    } catch (const util::Error& error) {
      throw error.within("the component " + component.name);
    }
  }
}

std::vector<Provided> ComponentLocker::wheels() const {
  std::vector<Provided> wheels;
  for (const spec::LockedComponent& pin : locked_)
    if (!pin.wheel.empty()) wheels.push_back({pin.wheel, pin.version, pin.requirements, true});
  return wheels;
}

void ComponentLocker::resolve_builds(PythonResolver& resolver) {
  spec::ComponentGraph graph;
  for (const spec::Component& component : spec_.components) graph.emplace_back(component.name, component.needs);
  for (std::size_t i = 0; i < locked_.size(); ++i) {
    spec::LockedComponent& pin = locked_[i];
    std::vector<std::string> wanted = build_requires_[i];
    // A wheel that it needs must be importable, and so brings its own requirements.
    for (const std::string& name : spec::build_order(graph, spec_.components[i].needs))
      if (const std::string& wheel = util::find_named(locked_, name)->wheel; !wheel.empty()) wanted.push_back(wheel);
    if (wanted.empty()) continue;
    try {
      BuildEnvironment environment = resolver.resolve_build(wanted);
      pin.build_packages = std::move(environment.packages);
      pin.uses_torch_index = environment.uses_torch_index;
      for (const spec::LockedComponent& other : locked_)
        if (util::has(environment.built, other.wheel) && &other != &pin) pin.needs.push_back(other.name);
    } catch (const util::Error& error) {
      throw error.within("what the component " + pin.name + " builds with");
    }
  }
}

}  // namespace gfxstack::lock
