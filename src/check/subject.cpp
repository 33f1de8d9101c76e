#include "check/subject.hpp"

#include <algorithm>
#include <set>

#include "check/size.hpp"

namespace gfxstack::check {
namespace {

std::vector<gpu::Gpu> labelled_gpus(const image::Config& config, const gpu::Table& table) try {
  const auto label = config.labels.find(std::string(kGpusLabel));
  return label == config.labels.end() ? std::vector<gpu::Gpu>() : table.resolve({label->second});
} catch (const util::Error& error) {
  throw util::Error(error.within("the image's label " + std::string(kGpusLabel)).what(), "name the GPUs with --gpu");
}

std::vector<gpu::Gpu> gpus_with_code(const CodeMap& code, const gpu::Table& table) {
  std::set<std::string> present;
  for (const Row& row : code.rows())
    if (row.counts())
      for (const std::string& target : targets_of(row.files())) present.insert(target.substr(0, target.find(':')));
  std::vector<gpu::Gpu> gpus;
  for (const gpu::Processor& processor : table.processors())
    if (!processor.is_generic() && (present.contains(processor.name) || present.contains(processor.generic)))
      gpus.push_back({{processor.name}});
  return gpus;
}

GpuCoverage cover_gpu(const gpu::Gpu& gpu, const Subject& subject) {
  const Knowledge& knowledge = subject.knowledge;
  const bool xnack = subject.variable("HSA_XNACK") == "1";
  GpuCoverage result{.gpu = gpu};
  for (const gpu::Device& device : gpu::devices_for(gpu.target, knowledge.gpus, xnack))
    result.modes.push_back(cover(subject.code, device, knowledge.hip));
  if (result.usual().verdict != Support::missing) return result;
  for (const std::string& other : result.usual().device.processor->runs_code_for) {
    const gpu::Device renamed =
        gpu::devices_for({other, gpu.target.sramecc, gpu.target.xnack}, knowledge.gpus, xnack)[0];
    if (result.safe_override == nullptr && cover(subject.code, renamed, knowledge.hip).verdict >= Support::partial)
      result.safe_override = renamed.processor;
  }
  return result;
}

}  // namespace

Subject::Subject(const inventory::Inventory& taken, const Knowledge& known, const Request& asked)
    : inventory(taken),
      knowledge(known),
      request(asked),
      environment(inventory.artifact().config.environment),
      code(inventory, knowledge.libraries, knowledge.hip, environment),
      size(measure_size(inventory, knowledge.gpus)) {
  std::vector<gpu::Gpu> wanted =
      request.gpus.empty() ? labelled_gpus(inventory.artifact().config, knowledge.gpus) : request.gpus;
  gpus_were_asked = !wanted.empty();
  if (!gpus_were_asked) wanted = gpus_with_code(code, knowledge.gpus);
  for (const gpu::Gpu& gpu : wanted) gpus.push_back(cover_gpu(gpu, *this));
}

std::string_view Subject::variable(const std::string& name) const {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : std::string_view(found->second);
}

}  // namespace gfxstack::check
