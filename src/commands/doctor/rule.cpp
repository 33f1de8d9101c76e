#include "commands/doctor/rule.hpp"

#include <utility>

#include "base/util/lists.hpp"
#include "commands/check/verdict.hpp"

namespace gfxstack::doctor {

extern const Rule no_driver, device_missing, device_denied, no_usable_gpu, bad_mask, bad_override, unserved_gpu,
    mixed_gpus, wsl_host, known_bad_host, engine_setup, apu_memory, small_shared_memory, low_disk, bad_cache_folder,
    host_libraries_injected, rdma_setup;

const Rules& rules() {
  static const Rules kRules(
      report::ExampleKind::host,
      {&no_driver, &device_missing, &device_denied, &no_usable_gpu, &bad_mask, &bad_override, &unserved_gpu,
       &mixed_gpus, &wsl_host, &known_bad_host, &engine_setup, &apu_memory, &small_shared_memory, &low_disk,
       &bad_cache_folder, &host_libraries_injected, &rdma_setup});
  return kRules;
}

namespace {

// Returns the image's findings, without those about a GPU that the process does not get.
std::vector<Finding> image_findings(const Subject& subject) {
  std::vector<Finding> findings;
  std::vector<std::string> targets;
  for (const host::Gpu* gpu : subject.host.visible()) util::add_once(targets, gpu->effective_target.id());
  for (Finding finding : subject.image->findings) {
    const bool names_gpus = !finding.gpus.empty();
    std::erase_if(finding.gpus, [&](const std::string& id) { return !util::has(targets, id); });
    if (!names_gpus || !finding.gpus.empty()) findings.push_back(std::move(finding));
  }
  return findings;
}

// An error that stops no GPU for certain, such as a file that cannot be read, does not keep a job from starting.
std::vector<Finding> for_starting(std::vector<Finding> findings) {
  for (Finding& finding : findings)
    if (finding.severity == Severity::error && !check::stops_gpu(finding, finding.gpus.empty() ? "" : finding.gpus[0]))
      finding.severity = Severity::warning;
  return findings;
}

}  // namespace

report::Manual manual() { return rules().manual(); }

std::vector<Finding> diagnose(const Subject& subject, bool for_run) {
  std::vector<Finding> all =
      rules().run(subject, [&](const RuleProperties& rule) { return rule.is_for_run || !for_run; });
  if (subject.image) {
    std::vector<Finding> of_image = image_findings(subject);
    util::append(all, for_run ? for_starting(std::move(of_image)) : of_image);
  }
  report::sort_worst_first(all);
  return all;
}

std::string variable_help(const Subject& subject, std::string help, const std::string& cause) {
  if (subject.baked.contains(cause))
    help += "\nthe image sets " + cause +
            ": build it without that, or give another value with --env, since Docker and Podman do not pass on "
            "exported variables";
  if (subject.container)
    help += "\na container keeps the variables that it was created with: recreate it, with --env for each export";
  return help;
}

void add_faults(host::Fault::Kind kind, const Subject& subject, Findings& findings) {
  for (const host::Fault& fault : subject.faults) {
    if (fault.kind != kind) continue;
    findings.add(fault.is_fatal ? Severity::error : Severity::warning, fault.message, {},
                 fault.variable.empty() ? fault.help : variable_help(subject, fault.help, fault.variable));
  }
}

std::vector<Gpus> alike_gpus(const host::Host& host) {
  std::map<std::string, Gpus> groups;
  for (const host::Gpu* gpu : host.visible()) groups[gpu->target.id() + " " + gpu->override_variable].push_back(gpu);
  std::vector<Gpus> list;
  list.reserve(groups.size());
  for (auto& [key, gpus] : groups) list.push_back(std::move(gpus));
  return list;
}

}  // namespace gfxstack::doctor
