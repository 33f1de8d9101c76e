#pragma once

#include <vector>

#include "domain/gpu/table.hpp"
#include "inputs/spec/field.hpp"

namespace gfxstack::spec {

// A list of GPUs' names that is not empty.
std::vector<gpu::Gpu> read_gpus(const Field& list, const gpu::Table& table);

}  // namespace gfxstack::spec
