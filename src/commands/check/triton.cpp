#include "commands/check/triton.hpp"

#include <algorithm>
#include "base/util/names.hpp"

namespace gfxstack::check {

std::vector<const inventory::Package*> tritons_of(const rootfs::Environment& environment,
                                                  const python::TorchFamily& family) {
  std::vector<const inventory::Package*> found;
  for (const inventory::Package* package : environment.distributions)
    if (family.is_triton(util::normal_name(package->id.name)) && (found.empty() || found[0]->site() == package->site()))
      found.push_back(package);
  return found;
}

}  // namespace gfxstack::check
