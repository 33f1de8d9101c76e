#pragma once

// The components' part of a lock.

#include <vector>

#include "commands/lock/python.hpp"
#include "commands/lock/wheel_metadata.hpp"

namespace gfxstack::lock {

class ComponentLocker {
 public:
  // Pins every source, and reads what its wheel will be. `earlier` pins are kept where the source is the same.
  ComponentLocker(const spec::Spec& spec, const std::vector<spec::LockedComponent>& earlier, Access& access);

  // They take part in the image's resolution, and are never downloaded.
  std::vector<Provided> wheels() const;
  // Returns what the components that build no wheel require of the image.
  const std::vector<std::string>& requirements_of_sources() const { return requirements_of_sources_; }
  // After that resolution: the Python packages of each component's stage.
  void resolve_builds(PythonResolver& resolver);

  const std::vector<spec::LockedComponent>& locked() const { return locked_; }

 private:
  const spec::Spec& spec_;
  std::vector<std::string> requirements_of_sources_;
  std::vector<spec::LockedComponent> locked_;  // these two are in the spec's order
  std::vector<std::vector<std::string>> build_requires_;
};

}  // namespace gfxstack::lock
