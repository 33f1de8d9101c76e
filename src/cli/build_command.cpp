#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/build_elsewhere.hpp"
#include "cli/check_options.hpp"
#include "cli/embedded_programs.hpp"
#include "cli/network_options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/recipe_options.hpp"
#include "cli/remote_options.hpp"
#include "cli/report_output.hpp"
#include "cli/spec_options.hpp"
#include "cli/stand_in_options.hpp"
#include "commands/build/build.hpp"
#include "commands/build/recipe_build.hpp"
#include "inputs/engine/engine.hpp"

namespace gfxstack::cli {
namespace {

build::IsolationChoice isolation_of(const Arguments& arguments) {
  if (!arguments.has("--keep-isolation"))
    return arguments.has("--host-network") ? build::IsolationChoice::host_network : build::IsolationChoice::as_needed;
  if (arguments.has("--host-network")) throw util::Error("--keep-isolation and --host-network exclude each other");
  return build::IsolationChoice::keep;
}

spec::Spec spec_of(const Arguments& arguments, const std::vector<std::string>& gpus = {}) {
  return arguments.has("--file") ? spec_for_recipe(arguments, gpus) : load_spec(arguments, gpus);
}

build::BuildRequest request_for(const Arguments& arguments, spec::Spec spec) {
  test::Request stand_ins = stand_in_request(arguments, spec.check);
  build::BuildRequest request{
      .spec = std::move(spec),
      .data = arguments.data(),
      .open = open_options(arguments),
      .lock_use = lock_use(arguments),
      .engine = arguments.one("--engine"),
      .tag = arguments.one("--tag"),
      .remotes = remotes_of(arguments),
      .isolation = isolation_of(arguments),
      .use_cache = !arguments.has("--no-cache"),
      .guard_program = guard_program(),
      .stand_ins = std::move(stand_ins),
      .tests_gpus = !arguments.has("--skip-gpu-test"),
      .passes = [&](const report::CheckReport& report) { return passes(report, arguments); },
      .progress = print_progress,
  };
  request.accepted = accepted_by(arguments, request.spec.check);
  if (arguments.has("--file")) request.recipe = recipe_request(arguments, request.spec.check);
  if (const auto output = arguments.one("--output"); output && !request.remotes.push_to)
    request.output = engine::ImageFile::parse(*output);
  if (request.output) require_no_input(request.output->path, arguments.all("--baseline"));
  return request;
}

build::BuildOutcome build(const build::BuildRequest& request, const Arguments& arguments) try {
  return request.recipe ? build::build_recipe(request) : build::build(request);
} catch (const engine::NoEngine& error) {
  if (request.recipe) throw;
  throw util::Error(error.what(), error.help() + "\n" + how_to_build_elsewhere(arguments, request.spec));
}

int build_each_gpu(const Arguments& arguments) {
  const std::string format = arguments.one("--format").value_or("text");
  if (format != "text" && format != "json") throw util::Error("--each-gpu reports as text or json, not as " + format);
  std::vector<build::BuildRequest> requests;
  for (const std::string& target : gpu::target_ids(spec_of(arguments).gpus))
    requests.push_back(build::for_one_gpu(request_for(arguments, spec_of(arguments, {target}))));

  util::Value reports = util::Value::Array();
  std::vector<std::string> passed;
  std::vector<std::string> refused;
  for (const build::BuildRequest& request : requests) {
    const build::BuildOutcome outcome = build(request, arguments);
    (passes(outcome.report, arguments) ? passed : refused).push_back(request.spec.gpus.at(0).target.id());
    if (format == "text") print_report(outcome.report, arguments);
    if (format == "json") reports.push(report::to_value(outcome.report));
    print_progress(outcome.summary);
  }
  if (format == "json") print_result(util::to_json(util::Value::Object{{"schema", 1}, {"images", reports}}));
  print_progress("passed for " + (passed.empty() ? "no GPU" : util::join_words(passed, "and")) +
                 (refused.empty() ? "" : "; refused for " + util::join_words(refused, "and")));
  return refused.empty() ? kExitPassed : kExitFindings;
}

int run_build_command(const Arguments& arguments) {
  refuse_options_of_other_kind(arguments);
  if (arguments.has("--each-gpu")) return build_each_gpu(arguments);
  const build::BuildOutcome outcome = build(request_for(arguments, spec_of(arguments)), arguments);
  const int status = print_report(outcome.report, arguments);
  print_progress(outcome.summary);
  return status;
}

}  // namespace

Command build_command() {
  std::vector<Option> options = spec_options();
  util::find_named(options, "SPEC")->help = "A spec or its folder; with --file, the build context (default: .)";
  util::find_named(options, "--gpu")->help = "The GPUs to build for (default: the spec's)";
  const std::vector<Option> own{
      {.name = "--each-gpu", .help = "Build one image for each GPU, and tag it with its target"},
      {.name = "--tag",
       .value_name = "NAME",
       .help = "The image's name (default: the spec's, or the context's folder)"},
      {.name = "--output",
       .value_name = "IMAGE",
       .help =
           "Also save it: FILE, docker-archive:FILE, oci-archive:FILE, oci:DIR, FILE.sif or docker://HOST/NAME:TAG"},
      {.name = "--engine",
       .value_name = "ENGINE",
       .help = "The container engine (default: the first that works)",
       .choices = engine::Engine::names()},
      {.name = "--keep-isolation", .help = "Fail if the engine's own isolation or network does not work"},
      {.name = "--host-network", .help = "Give the steps this machine's network from the start"},
      {.name = "--skip-gpu-test", .help = "Do not test the image on stand-in GPUs"},
      {.name = "--no-cache", .help = "Build the base and every step again, without the cache"},
  };
  for (const std::vector<Option>& more : {own, recipe_options(), remote_options(), report_options(), network_options()})
    util::append(options, more);
  return {
      .name = "build",
      .summary = "Build an image from a spec or a Dockerfile, and tag it only if it supports the GPUs",
      .options = std::move(options),
      .examples =
          "  gfxstack build\n  gfxstack build my-stack --gpu mi300x --output oci-archive:my-stack.tar\n"
          "  gfxstack build --file Dockerfile . --gpu mi300x,7900xtx --tag app:1",
      .run = run_build_command,
  };
}

}  // namespace gfxstack::cli
