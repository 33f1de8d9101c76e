#pragma once

#include <vector>

#include "gpu/table.hpp"
#include "spec/field.hpp"

namespace gfxstack::spec {

// A list of GPUs' names that is not empty.
std::vector<gpu::Gpu> read_gpus(const Field& list, const gpu::Table& table);

}  // namespace gfxstack::spec
