#pragma once

#include <string>
#include <vector>

#include "gpu/table.hpp"
#include "image/open.hpp"
#include "inventory/scanner.hpp"
#include "report/check_report.hpp"

namespace gfxstack::check {

// The label in which an image names the GPUs that it was built for.
inline constexpr std::string_view kGpusLabel = "gfxstack.gpus";

struct Request {
  std::vector<std::string> artifacts;
  std::vector<gpu::Gpu> gpus;  // if empty, those of the image's label
  gpu::DataFiles data = gpu::DataFiles();
  image::OpenOptions open{.cache = codec::DiskCache::of_user()};
  bool deep = false;
  inventory::Progress* progress = nullptr;
};

// Throws if the job cannot be done. What is wrong inside a sound artifact is in the report.
report::CheckReport run(const Request& request);

}  // namespace gfxstack::check
