#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "inputs/host/host.hpp"

namespace gfxstack::host {

// The visible GPUs that are known to have that much free; with 0, all the visible ones.
std::vector<const Gpu*> gpus_with_free(const Host& host, std::uint64_t min_free_bytes);

// `count` of those, in HIP's order; none if there are too few. Discrete GPUs come before integrated ones, then a set
// of one target in one xGMI hive, then one of one target, then the most free memory.
std::vector<const Gpu*> pick(const Host& host, std::size_t count, std::uint64_t min_free_bytes);

// The value of HIP_VISIBLE_DEVICES that leaves just these, with the caller's ROCR_VISIBLE_DEVICES unchanged. It is not
// the list of their HIP indices, because it replaces the HIP or CUDA mask that made those.
std::string hip_mask_for(const Host& host, const std::vector<const Gpu*>& gpus);

}  // namespace gfxstack::host
