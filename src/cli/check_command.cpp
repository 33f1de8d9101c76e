#include <algorithm>

#include "cli/check_each.hpp"
#include "cli/check_options.hpp"
#include "cli/report_output.hpp"
#include "commands/check/verdict.hpp"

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
  if (arguments.has("--each")) return check_each(arguments);
  if (arguments.has("--pool")) throw util::Error("--pool needs --each");
  const std::optional<std::string> file = report_file(arguments, arguments.all("ARTIFACT"));
  const spec::CheckSettings settings = load_config(arguments);
  const check::Accepted accepted = accepted_by(arguments, settings);
  check::Request request = request_of(arguments, settings);
  request.artifacts = arguments.all("ARTIFACT");
  if (request.gpus.empty()) request.unlabelled_gpus = asked_gpus(accepted.baseline, request.data);
  const bool is_saved = request.artifacts.size() == 1 && report::is_saved_report(request.artifacts[0]);
  report::CheckReport report = is_saved
                                   ? check::in_place_of_artifact(check::load_report(request.artifacts[0]), request.gpus)
                                   : check_with_progress(std::move(request));
  check::review(accepted, report);
  return print_report(report, arguments, file);
}

}  // namespace

Command check_command() {
  std::vector<Option> options{
      {.name = "ARTIFACT",
       .help = "An image, package, archive, folder, binary or saved JSON report; - is standard input. Several are "
               "checked as if installed together",
       .repeats = true,
       .required = true},
      {.name = "--each", .help = "Check each artifact separately, and print one table of them all"},
      {.name = "--pool",
       .value_name = "NAME=LIST",
       .help = "With --each: a node pool and its GPUs, as a column of the table",
       .repeats = true},
  };
  std::ranges::move(check_options(), std::back_inserter(options));
  std::ranges::move(report_options(), std::back_inserter(options));
  return {.name = "check",
          .summary = "Check which GPUs an image, package or binary supports, and what is broken in it",
          .options = std::move(options),
          .examples =
              "  gfxstack check oci-archive:llm.tar --gpu mi300x,7900xtx\n"
              "  gfxstack check /opt/rocm/lib/librocblas.so\n"
              "  gfxstack check --each app:1 llm:2 --pool training=mi300x --pool desks=7900xtx,9070xt",
          .run = run_check_command};
}

}  // namespace gfxstack::cli
