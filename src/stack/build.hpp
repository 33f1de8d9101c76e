#pragma once

#include <functional>
#include <optional>
#include <string>

#include "check/review.hpp"
#include "engine/image_file.hpp"
#include "engine/remotes.hpp"
#include "gpu/data_files.hpp"
#include "report/check_report.hpp"
#include "spec/spec.hpp"
#include "stack/build_log.hpp"
#include "stack/isolation.hpp"
#include "stack/lock_file.hpp"

namespace gfxstack::stack {

struct BuildRequest {
  spec::Spec spec;
  gpu::DataFiles data;
  image::OpenOptions open;  // for a base's registry
  LockUse lock_use;
  std::optional<std::string> engine;
  std::optional<std::string> tag;
  std::optional<engine::ImageFile> output;
  engine::Remotes remotes;
  IsolationChoice isolation = IsolationChoice::as_needed;
  bool use_cache = true;
  std::string_view guard_program;
  check::Accepted accepted;
  std::function<bool(const report::CheckReport&)> passes;
  Progress progress;
};

struct BuildOutcome {
  report::CheckReport report;
  std::string summary;  // what became of the image
};

// The request of a spec with one GPU, with that GPU in the image's tag and in the output's name. An impossible one is
// an Error now, and not after the images before it.
BuildRequest for_one_gpu(BuildRequest request);

// Builds the image and checks it. Only one that passes gets its name and output. A step that fails is an Error.
BuildOutcome build(const BuildRequest& request);

}  // namespace gfxstack::stack
