#pragma once

// An order as YAML for a machine that is not this one.

#include "commands/run/plan.hpp"

namespace gfxstack::run {

struct Deployment {
  RunRequest run_request;
  Words secrets;  // those of its variables whose values are not written
  std::vector<gpu::Gpu> gpus;
  std::size_t count = 1;
  bool runs_as_root = true;
};

std::string compose_file(const Deployment& deployment);

std::string kubernetes_pod(const Deployment& deployment);

}  // namespace gfxstack::run
