#pragma once

#include "launch/plan.hpp"

namespace gfxstack::launch {

// Gives a container of Docker or Podman the user's Hugging Face cache, and a folder of the image's own for compiled
// kernels. What the order or the image has settled otherwise stays.
void add_caches(const Situation& situation, Order& order);

}  // namespace gfxstack::launch
