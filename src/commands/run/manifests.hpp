#pragma once

// Writes a run as YAML, for a machine that is not this one.

#include "commands/run/plan.hpp"

namespace gfxstack::run {

struct Deployment {
  RunRequest run_request;
  Words secrets;  // those of its variables whose values are not written
  std::vector<gpu::Gpu> gpus;
  image::Config image;  // empty if it was not read
  std::size_t count = 1;
  bool runs_as_root = true;
};

std::string compose_file(const Deployment& deployment);

// Returns a Pod or, if there is a port, a Deployment and its Service.
std::string kubernetes_objects(const Deployment& deployment);

}  // namespace gfxstack::run
