#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/fit_options.hpp"
#include "cli/host_options.hpp"
#include "cli/network_options.hpp"
#include "cli/option_values.hpp"
#include "cli/output.hpp"
#include "cli/report_output.hpp"
#include "commands/fit/answer.hpp"
#include "inputs/host/overrides.hpp"
#include "inputs/model_files/open.hpp"

namespace gfxstack::cli {
namespace {

fit::Machine machine_of(const Arguments& arguments, const fit::Objection& objection) {
  const std::optional<std::size_t> count = number_of(arguments, "--count", 1, fit::kMostGpus);
  const std::vector<std::string> lists = arguments.all("--gpu");
  if (!lists.empty() && util::lower(util::join(lists, ",")) != "host")
    return fit::named_machine({lists, count.value_or(1), size_of(arguments, "--memory", util::kMiB)}, arguments.data(),
                              objection);
  if (arguments.has("--memory")) throw util::Error("--memory is for GPUs that are named with --gpu");
  return fit::host_machine(host::read_host(sysroot_from(arguments)), count, objection);
}

fit::Machine machine_for_image(const Arguments& arguments) {
  const auto name = arguments.one("--image");
  if (!name) return machine_of(arguments, [](const gpu::Target&) { return ""; });
  check::Request request = request_of(arguments, {});
  request.artifacts = {*name};
  const std::unique_ptr<doctor::ScannedImage> image = scan_with_progress(request, arguments);
  std::map<gpu::Target, check::Service> judged;
  return machine_of(arguments, [&](const gpu::Target& target) -> std::string {
    if (!judged.contains(target)) judged[target] = image->judge({target}).coverage_of(target);
    const check::Service& coverage = judged.at(target);
    if (!coverage.cannot_run) return "";
    return "the image has " + coverage.reason +
           (coverage.safe_override.empty()
                ? ""
                : fmt::format(", but would serve it under {}={}", host::kOverride, coverage.safe_override));
  });
}

int run_fit_command(const Arguments& arguments) {
  const fit::Job job = job_of(arguments);
  const std::string name = arguments.one("MODEL").value_or("");
  const model_files::Model model = model_files::open_model(name, arguments.data(), network_settings(arguments));
  const fit::Machine machine = machine_for_image(arguments);
  const fit::Answer answer = fit::answer(name, model, job, machine, fit::load_facts(arguments.data()));
  print_result(arguments.one("--format") == "json" ? util::to_json(to_value(answer)) + "\n"
                                                   : to_text(answer, {.colour = wants_colour()}));
  if (answer.trial.verdict == fit::Verdict::unknown) return kExitNotDone;
  return answer.trial.verdict == fit::Verdict::no ? kExitFindings : kExitPassed;
}

}  // namespace

Command fit_command() {
  std::vector<Option> options{
      {.name = "MODEL",
       .help = "A folder, a config.json, a safetensors or GGUF file, or OWNER/NAME[:FILE] on Hugging Face",
       .required = true},
      {.name = "--gpu",
       .value_name = "LIST",
       .help = "The GPUs to ask about (default: this host's, by their free memory)",
       .repeats = true},
      {.name = "--count",
       .value_name = "N",
       .help =
           "How many of each named GPU to use (default: 1), or how many of this host's (default: as few as will do)"},
      {.name = "--memory", .value_name = "SIZE", .help = "The memory of each named GPU, such as 24G"},
      {.name = "--image", .value_name = "IMAGE", .help = "Leave out the GPUs that this image cannot serve"},
      ignore_option(),
      config_option(),
      format_option("answer"),
  };
  util::append(options, job_options());
  util::append(options, scan_options());
  return {.name = "fit",
          .summary = "Estimate whether a model fits in GPU memory for inference or fine-tuning, and on which GPUs",
          .options = std::move(options),
          .examples =
              "  gfxstack fit model.gguf --context 32768 --kv-type q8_0\n"
              "  gfxstack fit deepseek-ai/DeepSeek-R1 --engine vllm --gpu mi300x --count 8 --batch 32\n"
              "  gfxstack fit Qwen/Qwen3-8B --gpu 7900xtx --train qlora --context 4096",
          .run = run_fit_command};
}

}  // namespace gfxstack::cli
