#pragma once

#include "commands/run/plan.hpp"

namespace gfxstack::run {

// Mounts the user's Hugging Face cache, or says why it cannot.
void add_model_cache(const doctor::Subject& subject, RunRequest& run_request, const Notify& notify);

// Gives a container of Docker or Podman a lasting folder for compiled kernels. Each image has its own, by its id,
// because the code in such a cache is run. An image whose id is not known gets none.
void add_kernel_cache(const doctor::Subject& subject, RunRequest& run_request);

}  // namespace gfxstack::run
