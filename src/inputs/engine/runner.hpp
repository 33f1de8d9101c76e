#pragma once

#include <optional>
#include <string>
#include <vector>

#include "inputs/engine/kind.hpp"

namespace gfxstack::engine {

// An engine that starts containers, and what about it matters for GPUs.
struct Runner {
  std::string name;
  bool is_installed = false;
  std::string fault;  // why it does not work
  bool is_rootless = false;
  bool is_desktop = false;  // Docker Desktop, whose containers are in a virtual machine
  bool knows_cdi = false;
  std::string runtime;  // Podman's: "crun" or "runc"
  bool has_crun = false;
  std::string store;  // the folder of its images

  // In the order of preference.
  static std::vector<std::string> names() { return {"podman", "docker", "apptainer", "singularity"}; }
  // Asks the engine. One that is missing or broken gets the usual settings.
  static Runner probe(const std::string& name);
  // The first of these that works, or else the first that is installed.
  static std::optional<Runner> first_of(const std::vector<std::string>& names);

  bool works() const { return is_installed && fault.empty(); }
  Kind kind() const { return kind_of(name); }
  bool is_apptainer() const { return kind() == Kind::apptainer || kind() == Kind::singularity; }
};

}  // namespace gfxstack::engine
