#include "check/triton.hpp"

#include <algorithm>

namespace gfxstack::check {

bool is_triton_name(std::string_view normal_name) {
  return normal_name == "triton" || normal_name == "triton-rocm" || normal_name == "triton-nightly" ||
         normal_name.starts_with("pytorch-triton");
}

std::vector<const inventory::Package*> tritons_of(const system::Environment& environment) {
  std::vector<const inventory::Package*> found;
  for (const inventory::Package* package : environment.distributions)
    if (is_triton_name(system::normal_name(package->id.name)) && (found.empty() || found[0]->site() == package->site()))
      found.push_back(package);
  return found;
}

}  // namespace gfxstack::check
