#pragma once

#include <functional>
#include <optional>
#include <string>

#include "check/review.hpp"
#include "engine/image_file.hpp"
#include "gpu/data_files.hpp"
#include "report/check_report.hpp"
#include "spec/spec.hpp"
#include "stack/build_log.hpp"

namespace gfxstack::stack {

struct BuildRequest {
  spec::Spec spec;
  gpu::DataFiles data;
  std::optional<std::string> engine;
  std::optional<std::string> tag;
  std::optional<engine::ImageFile> output;
  bool use_cache = true;
  check::Accepted accepted;
  std::function<bool(const report::CheckReport&)> passes;
  Progress progress;
};

struct BuildOutcome {
  report::CheckReport report;
  std::string summary;  // what became of the image
};

// Builds the image and checks it. Only one that passes gets its name and output. A step that fails is an Error.
BuildOutcome build(const BuildRequest& request);

}  // namespace gfxstack::stack
