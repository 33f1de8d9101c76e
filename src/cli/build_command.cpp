#include <algorithm>

#include "cli/check_options.hpp"
#include "cli/progress.hpp"
#include "cli/report_output.hpp"
#include "cli/spec_options.hpp"
#include "engine/engine.hpp"
#include "stack/build.hpp"

namespace gfxstack::cli {
namespace {

int run(const Arguments& arguments) {
  stack::BuildRequest request{
      .spec = load_spec(arguments),
      .data = arguments.data(),
      .engine = arguments.one("--engine"),
      .tag = arguments.one("--tag"),
      .use_cache = !arguments.has("--no-cache"),
      .passes = [&](const report::CheckReport& report) { return passes(report, arguments); },
      .progress = print_progress,
  };
  request.accepted = accepted_by(arguments, request.spec.check);
  if (const auto output = arguments.one("--output")) request.output = engine::ImageFile::parse(*output);
  const stack::BuildOutcome outcome = stack::build(request);
  const int status = print_report(outcome.report, arguments);
  print_progress(outcome.summary);
  return status;
}

}  // namespace

Command build_command() {
  std::vector<Option> options{
      spec_option(),
      spec_gpu_option(),
      {.name = "--tag", .value_name = "NAME", .help = "The image's name (default: the spec's)"},
      {.name = "--output",
       .value_name = "IMAGE",
       .help = "Also save it: FILE, docker-archive:FILE, oci-archive:FILE or oci:DIR"},
      {.name = "--engine",
       .value_name = "ENGINE",
       .help = "The container engine (default: the first that works)",
       .choices = engine::Engine::names()},
      {.name = "--no-cache", .help = "Make the base and every step anew"},
  };
  std::ranges::move(report_options(), std::back_inserter(options));
  return {
      .name = "build",
      .summary = "Build a spec's image, and refuse it unless its binaries serve the GPUs",
      .options = std::move(options),
      .examples = "  gfxstack build\n  gfxstack build my-stack --gpu mi300x --output oci-archive:my-stack.tar",
      .run = run,
  };
}

}  // namespace gfxstack::cli
