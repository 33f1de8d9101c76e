#include <algorithm>

#include "cli/check_options.hpp"
#include "cli/report_output.hpp"

namespace gfxstack::cli {
namespace {

int run(const Arguments& arguments) {
  const spec::CheckSettings settings = load_config(arguments);
  const check::Accepted accepted = accepted_by(arguments, settings);
  check::Request request = request_of(arguments, settings);
  request.artifacts = arguments.all("ARTIFACT");
  if (request.gpus.empty()) request.unlabelled_gpus = asked_gpus(accepted.baseline, request.data);
  report::CheckReport report = check_with_progress(std::move(request));
  check::review(accepted, report);
  return print_report(report, arguments, arguments.one("--output"));
}

}  // namespace

Command check_command() {
  std::vector<Option> options{
      {.name = "ARTIFACT",
       .help = "An image, package, archive, folder or binary; - is standard input. Several make one tree",
       .repeats = true,
       .required = true},
  };
  std::ranges::move(check_options(), std::back_inserter(options));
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
