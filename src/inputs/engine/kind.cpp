#include "inputs/engine/kind.hpp"

#include <map>
#include <string>

#include "base/util/error.hpp"

namespace gfxstack::engine {

Kind kind_of(std::string_view program) {
  static const std::map<std::string_view, Kind> kKinds{
      {"buildah", Kind::buildah}, {"podman", Kind::podman},       {"docker", Kind::docker},
      {"skopeo", Kind::skopeo},   {"apptainer", Kind::apptainer}, {"singularity", Kind::singularity}};
  const auto found = kKinds.find(program);
  if (found == kKinds.end()) throw util::Error("'" + std::string(program) + "' is not a container engine");
  return found->second;
}

}  // namespace gfxstack::engine
