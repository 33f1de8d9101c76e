#include <fmt/format.h>

#include <algorithm>

#include "base/util/file.hpp"
#include "base/util/output_file.hpp"
#include "base/util/text.hpp"
#include "cli/command.hpp"
#include "cli/host_options.hpp"
#include "cli/option_values.hpp"
#include "cli/output.hpp"
#include "cli/report_output.hpp"
#include "commands/gpus/report.hpp"
#include "inputs/host/bare_cards.hpp"
#include "inputs/host/capture.hpp"
#include "inputs/host/pick.hpp"

namespace gfxstack::cli {
namespace {

using util::Value;

void refuse_mixed_jobs(const Arguments& arguments) {
  const auto refuse = [&](const std::string& one, const std::string& other) {
    if (arguments.has(one) && arguments.has(other)) throw util::Error(one + " cannot be combined with " + other);
  };
  for (const char* job : {"--pick", "--min-free", "--capture"})
    for (const char* listing : {"--topology", "--cross-check"}) refuse(job, listing);
  for (const char* other : {"--pick", "--min-free", "--format"}) refuse("--capture", other);
  refuse("--cross-check", "--no-tools");
}

std::string why_too_few(const host::Host& host, std::size_t wanted, std::uint64_t min_free,
                        const Arguments& arguments) {
  if (!host.runtime_starts()) return host.failures.front().message;
  const std::vector<const host::Gpu*> visible = host.visible();
  std::string text = fmt::format("{} wanted, {} visible", util::count_of(wanted, "GPU"), visible.size());
  if (min_free == 0) return text;
  text +=
      fmt::format(", {} with {} free", gpus_with_free(host, min_free).size(), arguments.one("--min-free").value_or(""));
  const auto unknown = std::ranges::count_if(visible, [](const host::Gpu* gpu) { return !gpu->free_bytes; });
  return unknown == 0 ? text : fmt::format("{}, {} whose free memory is not known", text, unknown);
}

int print_pick(const Arguments& arguments, const host::Sysroot& root) {
  const std::uint64_t min_free = min_free_of(arguments);
  const host::Host host = host::read_host(root);
  const std::size_t count =
      pick_count_of(arguments).value_or(std::max<std::size_t>(gpus_with_free(host, min_free).size(), 1));
  const std::vector<const host::Gpu*> chosen = pick(host, count, min_free);
  if (chosen.empty())
    throw util::Error("cannot pick: " + why_too_few(host, count, min_free, arguments), "`gfxstack gpus` lists them");
  const std::string mask = hip_mask_for(host, chosen);
  Value nodes = Value::Array();
  for (const host::Gpu* gpu : chosen) nodes.push(gpu->node);
  const Value document = Value::Object{{"schema", 1}, {"variable", host::kHipMask}, {"mask", mask}, {"nodes", nodes}};
  print_result((arguments.one("--format") == "json" ? util::to_json(document) : mask) + "\n");
  return kExitPassed;
}

void cross_check(gpus::GpusReport& report) {
  const std::optional<host::SmiAnswer> answer = host::ask_amd_smi();
  if (!answer) throw util::Error("--cross-check needs amd-smi or rocm-smi, and neither is on PATH");
  if (!answer->error.empty()) throw util::Error(answer->tool + " failed: " + answer->error);
  report.checked_against = answer->tool;
  report.disagreements = disagreements(report.host, *answer);
}

int print_list(const Arguments& arguments, const host::Sysroot& root) {
  gpus::GpusReport report{.host = host::read_host(root)};
  if (arguments.has("--topology")) report.links = read_links(root, report.host);
  if (!report.host.has_topology) report.bare_cards = read_bare_cards(root);
  if (arguments.has("--cross-check"))
    cross_check(report);
  else if (!report.host.has_topology && !arguments.has("--no-tools"))
    report.fallback = host::ask_amd_smi();
  if (!arguments.has("--no-tools")) report.nvidia = host::ask_nvidia_smi();
  print_result(arguments.one("--format") == "json" ? util::to_json(gpus::to_value(report)) + "\n"
                                                   : gpus::to_text(report, {.colour = wants_colour()}));
  return report.disagreements.empty() ? kExitPassed : kExitFindings;
}

int run_gpus_command(const Arguments& arguments) {
  refuse_mixed_jobs(arguments);
  const host::Sysroot root = sysroot_from(arguments);
  if (const auto file = arguments.one("--capture")) {
    require_no_input(*file, arguments.all("--sysroot"));
    util::write_file_atomically(*file, capture(root, host::Caller::this_process()));
    fmt::print(stderr, "Wrote {}. To use it, unpack it with tar -xpf and pass the folder to --sysroot.\n",
               util::printable(*file));
    return kExitPassed;
  }
  return arguments.has("--pick") || arguments.has("--min-free") ? print_pick(arguments, root)
                                                                : print_list(arguments, root);
}

}  // namespace

Command gpus_command() {
  return {
      .name = "gpus",
      .summary = "List this host's GPUs in HIP's order, with their free memory",
      .options =
          {format_option("answer"),
           {.name = "--topology", .help = "Also show the links between GPUs and to CPUs"},
           {.name = "--pick", .value_name = "N", .help = "Print a value of HIP_VISIBLE_DEVICES for the N best GPUs"},
           {.name = "--min-free",
            .value_name = "SIZE",
            .help = "Pick only GPUs with this much free memory, such as 20G; without --pick, pick all that have it"},
           {.name = "--cross-check", .help = "Compare the list with amd-smi's, and exit with status 1 if they differ"},
           {.name = "--no-tools", .help = "Never run amd-smi, rocm-smi or nvidia-smi"},
           {.name = "--capture",
            .value_name = "FILE",
            .help = "Save an anonymised copy of this host's GPU information as a tar archive, for --sysroot"},
           sysroot_option()},
      .examples =
          "  gfxstack gpus\n"
          "  mask=$(gfxstack gpus --pick 2 --min-free 20G) && HIP_VISIBLE_DEVICES=$mask python train.py\n"
          "  gfxstack gpus --capture host.tar",
      .run = run_gpus_command};
}

}  // namespace gfxstack::cli
