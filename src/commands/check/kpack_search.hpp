#pragma once

#include <vector>

#include "domain/gpu/match.hpp"
#include "inputs/inventory/inventory.hpp"
#include "inputs/rootfs/variables.hpp"

namespace gfxstack::check {

// The bundles of a library whose code is in kpack archives, one per key, gathered from the archives that the loader
// would search under `variables`. A bundle that no archive holds has no entries.
std::vector<binary::Bundle> bundles_from_kpack(const inventory::Node& library, const inventory::Tree& tree,
                                               const rootfs::Variables& variables);

struct KpackVariant {
  gpu::Target target;  // in its name
  const inventory::Node* archive = nullptr;
};

std::vector<KpackVariant> kpack_variants(const inventory::Node& library, const inventory::Tree& tree,
                                         const rootfs::Variables& variables);

// The archive that the device would try first, if it has far less of the library's code than a more general one.
const inventory::Node* hiding_variant(const inventory::Node& library, const std::vector<KpackVariant>& variants,
                                      const gpu::Device& device);

}  // namespace gfxstack::check
