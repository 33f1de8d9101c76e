#include <algorithm>

#include "cli/check_options.hpp"
#include "cli/report_output.hpp"

namespace gfxstack::cli {
namespace {

// A list with a blank in it would be taken for images to fetch.
void refuse_gpus_as_artifacts(const Arguments& arguments) {
  const std::vector<std::string> names = arguments.all("ARTIFACT");
  if (names.size() < 2 || !arguments.has("--gpu")) return;
  const gpu::Table table(arguments.data());
  const auto names_gpus = [&](const std::string& name) {
    try {
      return !image::local_path_of(name) && !table.resolve({name}).empty();
    } catch (const util::Error&) {
      return false;
    }
  };
  if (const auto stray = std::ranges::find_if(names, names_gpus); stray != names.end())
    throw util::Error(*stray + " is a GPU, not an artifact",
                      "join GPUs with commas and no blank: --gpu mi300x,7900xtx");
}

int run_check_command(const Arguments& arguments) {
  refuse_gpus_as_artifacts(arguments);
  const std::optional<std::string> file = report_file(arguments, arguments.all("ARTIFACT"));
  const spec::CheckSettings settings = load_config(arguments);
  const check::Accepted accepted = accepted_by(arguments, settings);
  check::Request request = request_of(arguments, settings);
  request.artifacts = arguments.all("ARTIFACT");
  if (request.gpus.empty()) request.unlabelled_gpus = asked_gpus(accepted.baseline, request.data);
  report::CheckReport report = check_with_progress(std::move(request));
  check::review(accepted, report);
  return print_report(report, arguments, file);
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
          .run = run_check_command};
}

}  // namespace gfxstack::cli
