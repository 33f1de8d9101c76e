#include "commands/slim/guard_list.hpp"

#include "base/util/lists.hpp"
#include "inputs/host/guard_facts.hpp"

namespace gfxstack::slim {

std::string corrected_guard_facts(std::string_view text, const check::Subject& subject) {
  host::GuardFacts facts = host::GuardFacts::parse(text);
  facts.targets.clear();
  std::vector<std::string> kept;
  for (const check::GpuCoverage& gpu : subject.gpus) {
    // A GPU that needs an override is served by another's code, and the guard must say which.
    const gpu::Processor* served = gpu.safe_override != nullptr ? gpu.safe_override : gpu.usual().device.processor;
    util::add_once(facts.targets, served->name == gpu.gpu.target.processor ? gpu.gpu.target.id() : served->name);
    kept.push_back(served->name);
  }
  facts.stand_ins = subject.knowledge.gpus.stand_ins_among(kept);
  return facts.text();
}

}  // namespace gfxstack::slim
