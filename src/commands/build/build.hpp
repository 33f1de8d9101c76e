#pragma once

// `build` takes a spec's pins from its lock, renders a build context and has an engine build it. It checks each
// component as soon as that is built, and then the whole image, which it slims if the spec asks and tests on stand-in
// GPUs. The image gets its name, and is saved or pushed, only after it has passed.

#include <functional>
#include <optional>
#include <string>

#include "commands/build/build_log.hpp"
#include "commands/build/isolation.hpp"
#include "commands/check/review.hpp"
#include "commands/lock/lock_file.hpp"
#include "commands/test/request.hpp"
#include "domain/data/data_files.hpp"
#include "domain/report/check_report.hpp"
#include "inputs/engine/image_file.hpp"
#include "inputs/engine/remotes.hpp"
#include "inputs/spec/spec.hpp"

namespace gfxstack::build {

// Keeps the latest refused image from being pruned before someone has looked at it.
inline constexpr const char* kRefusedName = "gfxstack-refused:latest";

struct BuildRequest {
  spec::Spec spec;
  data::DataFiles data;
  image::OpenOptions open;  // for a base's registry
  lock::LockUse lock_use;
  std::optional<std::string> engine;
  std::optional<std::string> tag;
  std::optional<engine::ImageFile> output;
  engine::Remotes remotes;
  IsolationChoice isolation = IsolationChoice::as_needed;
  bool use_cache = true;
  std::string_view guard_program;
  test::Request stand_ins;  // how to run it on stand-in GPUs
  bool tests_gpus = true;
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

}  // namespace gfxstack::build
