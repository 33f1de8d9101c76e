#include "commands/check/subject.hpp"

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/check/size.hpp"
#include "domain/catalogue/sites.hpp"
#include "domain/gpu/override.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::check {
namespace {

std::vector<gpu::Gpu> labelled_gpus(const image::Config& config, const gpu::Table& table) try {
  const auto label = config.labels.find(std::string(gpu::kGpusLabel));
  return label == config.labels.end() ? std::vector<gpu::Gpu>() : table.resolve({label->second});
} catch (const util::Error& error) {
  throw util::Error(error.within("the image's label " + std::string(gpu::kGpusLabel)).what(),
                    "name the GPUs with --gpu");
}

std::vector<gpu::Gpu> gpus_with_code(const CodeMap& code, const gpu::Table& table) {
  std::set<std::string> present;
  for (const Row& row : code.rows())
    if (row.counts())
      for (const std::string& target : row.targets()) present.emplace(gpu::processor_of(target));
  std::vector<gpu::Gpu> gpus;
  for (const gpu::Processor& processor : table.processors())
    if (!processor.is_generic() && (present.contains(processor.name) || present.contains(processor.generic)))
      gpus.push_back({{processor.name}});
  return gpus;
}

std::vector<std::string> provided_by_host(const Request& request, const image::Config& config) {
  const auto label = [&](std::string_view name) {
    return config.labels.contains(std::string(name)) ? config.labels.at(std::string(name)) : "";
  };
  const std::string site = request.site.empty() ? label(kSiteLabel) : request.site;
  std::vector<std::string> provided =
      site.empty() ? std::vector<std::string>() : catalogue::find_site(site, request.data).provided;
  provided.insert(provided.end(), request.provided.begin(), request.provided.end());
  const std::string labelled = label(kProvidedLabel);
  for (const std::string_view item : util::split(labelled, ",")) provided.emplace_back(util::trim(item));
  return provided;
}

std::vector<gpu::Device> devices_of(const gpu::Target& target, const Subject& subject) {
  return gpu::devices_for(target, subject.knowledge.gpus, subject.system.variables["HSA_XNACK"] == "1");
}

// The override renames every GPU, and all code is then chosen by the new name.
gpu::Target as_reported(const gpu::Target& target, const Subject& subject) {
  const auto name = host::processor_of_override(std::string(subject.system.variables[host::kOverride]));
  const bool renamed = subject.gpus_were_asked && !subject.request.gpus_are_as_reported && name &&
                       *name != target.processor && subject.knowledge.gpus.find(*name) != nullptr;
  if (!renamed) return target;
  const bool lacks_own_code = subject.verdict_for(target) == Support::missing;
  return gpu::is_judged_as_reported(target.processor, *name, lacks_own_code) ? gpu::Target{*name} : target;
}

GpuCoverage cover_gpu(const gpu::Gpu& gpu, const Subject& subject) {
  GpuCoverage result{.gpu = gpu};
  for (const gpu::Device& device : devices_of(as_reported(gpu.target, subject), subject))
    result.modes.push_back(cover(subject.code, device, subject.inventory.tree(), subject.knowledge.hip));
  if (result.usual().verdict != Support::missing) return result;
  for (const std::string& other : subject.knowledge.gpus.find(gpu.target.processor)->runs_code_for)
    if (result.safe_override == nullptr &&
        subject.verdict_for({other, gpu.target.sramecc, gpu.target.xnack}) >= Support::partial)
      result.safe_override = subject.knowledge.gpus.find(other);
  return result;
}

}  // namespace

Subject::Subject(const inventory::Inventory& taken, const Knowledge& known, const Request& asked)
    : inventory(taken),
      knowledge(known),
      request(asked),
      system(inventory, request.environment, request.command),
      stack(system, knowledge),
      asked_gpus(request.gpus.empty() ? labelled_gpus(inventory.artifact().config, knowledge.gpus) : request.gpus),
      gpus_were_asked(!asked_gpus.empty()),
      provided(provided_by_host(request, inventory.artifact().config)),
      code(system, stack, knowledge, gpus_were_asked),
      size(measure_size(inventory, knowledge.gpus)) {
  for (const gpu::Gpu& gpu : gpus_were_asked ? asked_gpus : gpus_with_code(code, knowledge.gpus))
    gpus.push_back(cover_gpu(gpu, *this));
}

bool Subject::is_provided(std::string_view path_or_name) const {
  return std::ranges::any_of(provided, [&](const std::string& pattern) {
    const std::string stem = pattern.ends_with('/') ? pattern.substr(0, pattern.size() - 1) : pattern;
    const std::string name(util::base_name(stem));
    return util::glob_match(stem, path_or_name) || util::glob_match(stem + "/*", path_or_name) ||
           (util::contains(name, ".so") && util::glob_match(name, path_or_name));
  });
}

bool Subject::is_for_rocm(const rootfs::Environment& environment) const {
  return environment.torch ? environment.torch->is_rocm() : code.is_for_rocm();
}

std::string Subject::rocm_in_use() const {
  for (const rootfs::Environment& environment : system.environments)
    if (environment.has_rocm_torch()) return release_of(*environment.torch, knowledge.hip);
  const std::vector<HipRuntime>& runtimes = code.runtimes();
  const std::string release =
      runtimes.size() == 1 && !runtimes[0].hip.empty() ? release_name(runtimes[0].hip, knowledge.hip) : "";
  return util::contains(release, ".") ? release : "";
}

Support Subject::verdict_for(const gpu::Target& target) const {
  return cover(code, devices_of(target, *this)[0], inventory.tree(), knowledge.hip).verdict;
}

void Subject::locate(report::Finding& finding, const Where& files) const {
  for (const inventory::Node* file : files) finding.paths.push_back(inventory.shown_path(*file));
  if (files.empty() || !files[0]->is_file()) return;
  const inventory::Stored& first = *files[0]->stored;
  if (first.owner != nullptr) finding.package = first.owner->id.name;
  if (const image::Layer& layer = inventory.artifact().layers[first.layer]; layer.has_whiteouts) {
    finding.layer = first.layer + 1;
    finding.step = layer.created_by;
  }
}

bool Subject::has_nothing_for(const GpuCoverage& gpu) const {
  for (std::size_t i = 0; i < code.rows().size(); ++i)
    if (code.rows()[i].counts() && gpu.usual().rows[i].support != Support::not_made_for) return false;
  return true;
}

}  // namespace gfxstack::check
