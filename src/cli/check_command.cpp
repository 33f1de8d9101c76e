#include "check/check.hpp"
#include "cli/network_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/report_output.hpp"

namespace gfxstack::cli {
namespace {

report::CheckReport check_with_progress(check::Request request) {
  ProgressLine line;
  request.progress = &line.progress();
  return check::run(request);
}

int run(const Arguments& arguments) {
  check::Request request{
      .artifacts = arguments.all("ARTIFACT"), .data = arguments.data(), .deep = arguments.has("--deep")};
  request.gpus = gpu::Table(request.data).resolve(arguments.all("--gpu"));
  request.open.platform = arguments.one("--platform").value_or("");
  if (const auto site = arguments.one("--site")) request.site = *site;
  for (const std::string& setting : arguments.all("--env")) {
    const std::size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos) throw util::Error("--env needs NAME=VALUE, not '" + setting + "'");
    request.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  request.open.network = network_settings(arguments);
  if (arguments.has("--no-cache")) request.open.cache = {};
  return print_report(check_with_progress(std::move(request)), arguments, arguments.one("--output"));
}

}  // namespace

Command check_command() {
  std::vector<Option> options{
      {.name = "ARTIFACT",
       .help = "An image, package, archive, folder or binary; - is standard input. Several make one tree",
       .repeats = true,
       .required = true},
      {.name = "--gpu",
       .value_name = "LIST",
       .help = "The GPUs to serve (default: those in the image's label)",
       .repeats = true},
      {.name = "--env", .value_name = "NAME=VALUE", .help = "A variable that the container will get", .repeats = true},
      {.name = "--site", .value_name = "NAME", .help = "The cluster whose hosts mount libraries into the container"},
      {.name = "--deep", .help = "Inflate all GPU code, and look for kernels that are empty"},
      {.name = "--platform", .value_name = "OS/ARCH", .help = "The image to take from an index (default: linux/amd64)"},
      {.name = "--no-cache", .help = "Neither read nor write the cache"},
      {.name = "--output", .value_name = "FILE", .help = "Write the report to a file"},
  };
  std::ranges::move(network_options(), std::back_inserter(options));
  std::ranges::move(report_options(), std::back_inserter(options));
  return {.name = "check",
          .summary = "Say which GPUs an artifact serves, and what is broken in it",
          .options = std::move(options),
          .examples =
              "  gfxstack check oci-archive:llm.tar --gpu mi300x,7900xtx\n"
              "  gfxstack check /opt/rocm/lib/librocblas.so",
          .run = run};
}

}  // namespace gfxstack::cli
