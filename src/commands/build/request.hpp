#pragma once

#include <functional>
#include <optional>
#include <string>

#include "commands/build/build_log.hpp"
#include "commands/build/isolation.hpp"
#include "commands/check/check.hpp"
#include "commands/check/review.hpp"
#include "commands/lint/lint.hpp"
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

// The repository of the small images that hold the list of GPUs for the steps of `build --file`.
inline constexpr const char* kStepFilesName = "localhost/gfxstack-step-files";

// A user's own Dockerfile, and how to build it.
struct RecipeRequest {
  util::Path file;
  util::Path context;
  lint::Request settings;            // the build arguments and the target
  std::vector<std::string> options;  // that go to the engine as they are, such as --secret
  std::string_view step_library;     // the bytes of src/stand_in/build_step
  std::function<void(std::vector<report::Finding>&)> apply_ignores;  // to the findings of `lint`
  std::optional<util::Path> output_of_all;  // with --each-gpu, the output's name before a GPU was added to it
};

struct BuildRequest {
  spec::Spec spec;  // With a recipe, it has only a name, the GPUs, the settings of `check` and `image.slim`.
  std::optional<RecipeRequest> recipe;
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

// Returns NAME:TAG. A name that no engine takes is an Error.
std::string image_name_of(const BuildRequest& request);

// Throws if settings exclude each other.
void refuse_the_impossible(const BuildRequest& request);

// Throws if the output would replace this file, or a file in this folder.
void require_output_spares(const util::Path& input, const BuildRequest& request);

// Returns the check of the image at `location`, with the request's GPUs and settings.
check::Request check_of(const std::string& location, const BuildRequest& request);

}  // namespace gfxstack::build
