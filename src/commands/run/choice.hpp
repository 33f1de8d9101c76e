#pragma once

// Which of the visible GPUs a container gets.

#include <cstdint>
#include <functional>
#include <optional>

#include "commands/doctor/subject.hpp"

namespace gfxstack::run {

using Notify = std::function<void(std::string_view)>;

struct GpuRequest {
  std::vector<gpu::Gpu> kinds;  // if there are any, only GPUs of these
  std::optional<std::size_t> count;
  std::uint64_t min_free_bytes = 0;
  bool per_task = false;  // the one that SLURM_LOCALID numbers
};

// The process's variables, mended as no user would object to: an empty override and Slurm's second mask go.
host::Caller launching_caller(const doctor::Variables& given, const Notify& notify);

// Takes the HIP index from each GPU that is not chosen. GPUs that the image cannot serve, and integrated ones beside
// discrete ones, go only if others remain. A request that cannot be met is an Error.
void choose_gpus(const GpuRequest& gpu_request, doctor::Subject& subject, const Notify& notify);

}  // namespace gfxstack::run
