#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/option_values.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/progress_line.hpp"
#include "cli/report_output.hpp"
#include "cli/stand_in_options.hpp"
#include "commands/check/check.hpp"
#include "commands/slim/slim.hpp"
#include "commands/test/source.hpp"
#include "commands/test/test.hpp"
#include "inputs/engine/engine.hpp"

namespace gfxstack::cli {
namespace {

slim::Result slim_with_progress(slim::Request request) {
  ProgressLine line;
  request.what.progress = &line.progress();
  request.announce = print_progress;
  return slim::run(request);
}

slim::Depth depth_of(const Arguments& arguments) {
  if (arguments.has("--run-time-only") && arguments.has("--data-only"))
    throw util::Error("--run-time-only and --data-only cannot be combined");
  if (arguments.has("--run-time-only")) return slim::Depth::run_time;
  if (arguments.has("COMMAND") || arguments.has("--engine"))
    throw util::Error("a command and --engine are for the test that follows --run-time-only");
  return arguments.has("--data-only") ? slim::Depth::data : slim::Depth::all;
}

// Loads all that the image has on a stand-in for each GPU, and then runs the user's command there.
std::vector<std::string> failures_on_stand_ins(const std::string& location, check::Request what,
                                               const Arguments& arguments) {
  test::Request request = stand_in_request(arguments, {});
  test::Source source(location, arguments.one("--engine"), print_progress);
  what.artifacts = {source.location()};
  std::vector<test::Words> commands{{}};
  if (arguments.has("COMMAND")) commands.push_back(arguments.all("COMMAND"));
  std::vector<std::string> failures;
  check::examine(what, [&](const check::Subject& image) {
    request.place = source.place();
    request.place.workdir = image.inventory.artifact().config.workdir;
    for (const test::Words& command : commands) {
      request.command = command;
      const test::Outcome outcome = test::test_image(request, image, check::judge(image));
      for (const report::Finding& finding : outcome.findings)
        if (finding.severity == report::Severity::error || outcome.is_incomplete())
          failures.push_back("it would not pass `gfxstack test`: " + finding.message);
    }
  });
  return failures;
}

int run_slim_command(const Arguments& arguments) {
  slim::Request request{.what = request_of(arguments, {}),
                        .depth = depth_of(arguments),
                        .output = arguments.has("--dry-run") ? "" : arguments.one("--output").value_or("")};
  if (request.output.empty() && !arguments.has("--dry-run"))
    throw util::Error("there is nowhere to write the result", "add --output IMAGE, or --dry-run to see the saving");
  if (util::matches_any({"*.json", "*.sarif", "*.html"}, arguments.one("--output").value_or("")))
    throw util::Error("--output names the new image, not a report", "the report goes to standard output; add > FILE");
  request.what.artifacts = arguments.all("IMAGE");
  if (arguments.one("--compression") == "zstd") request.compression = codec::Compression::zstd;
  request.largest_layer = size_of(arguments, "--max-layer-size", 1).value_or(request.largest_layer);

  if (request.depth == slim::Depth::run_time)
    request.prove = [what = request.what, &arguments](const std::string& location) {
      return failures_on_stand_ins(location, what, arguments);
    };

  const slim::Result result = slim_with_progress(std::move(request));
  print_result(arguments.one("--format") == "json" ? util::to_json(slim::to_value(result)) + "\n"
                                                   : slim::to_text(result, text_style(arguments, std::nullopt)));
  return result.refusals.empty() ? kExitPassed : kExitFindings;
}

}  // namespace

Command slim_command() {
  std::vector<Option> options{
      {.name = "IMAGE",
       .help = "An image or anything else that `check` accepts, or - for standard input",
       .required = true},
      {.name = "--gpu",
       .value_name = "LIST",
       .help = "The GPUs to keep (default: those in the image's label)",
       .repeats = true},
      {.name = "--output",
       .value_name = "IMAGE",
       .help = "Where to write the result: FILE, docker-archive:FILE, oci-archive:FILE, oci:DIR, FILE.sif, NAME:TAG in "
               "an engine, docker://HOST/NAME:TAG, or a wheel"},
      {.name = "--data-only", .help = "Remove only whole files, and do not modify any library"},
      {.name = "--run-time-only",
       .help = "Also remove build-only files, then test the result (and any command after --) on stand-in GPUs"},
      {.name = "--engine",
       .value_name = "NAME",
       .help = "The container engine for the test of --run-time-only",
       .choices = engine::Engine::names()},
      {.name = "--dry-run", .help = "Print how much would be saved, without writing anything"},
      {.name = "--compression",
       .value_name = "CODEC",
       .help = "The compression of new layers (default: gzip)",
       .choices = {"gzip", "zstd"}},
      {.name = "--max-layer-size",
       .value_name = "SIZE",
       .help = "Split layers that are larger than this (default: 8GB)"},
      format_option("report"),
      {.name = "--verbose", .help = "Show every package and path"},
  };
  util::append(options, scan_options());
  return {.name = "slim",
          .summary = "Shrink an image by removing other GPUs' code and files that later layers hide",
          .options = std::move(options),
          .examples =
              "  gfxstack slim docker://rocm/pytorch --gpu mi300x --dry-run\n"
              "  gfxstack slim llm:latest --gpu 7900xtx --output llm:gfx1100",
          .run = run_slim_command,
          .takes_command = true};
}

}  // namespace gfxstack::cli
