#include "commands/render/guard.hpp"

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/render/python_stages.hpp"
#include "domain/catalogue/known_bad.hpp"
#include "inputs/host/guard_facts.hpp"

namespace gfxstack::render {
namespace {

constexpr const char* kProgram = "/usr/local/bin/gfxstack-guard";

host::GuardFacts facts_of(const PlanWriter& writer) {
  host::GuardFacts facts{.targets = gpu::target_ids(writer.spec.gpus), .has_torch = has_rocm_torch(writer)};
  Words built;
  for (const gpu::Gpu& gpu : writer.spec.gpus) util::add_once(built, gpu.target.processor);
  const std::vector<catalogue::KnownBad> known_bad = catalogue::known_bad(writer.data);
  const gpu::Table table(writer.data);
  facts.stand_ins = table.stand_ins_among(built);
  for (const gpu::Processor& processor : table.processors()) {
    if (util::has(built, processor.name)) continue;
    for (const catalogue::KnownBad& entry : known_bad)
      if (entry.stops_guard && facts.has_torch && util::matches_any(entry.gpus, processor.name))
        facts.refusals.emplace(processor.name, entry.effect);
  }
  return facts;
}

}  // namespace

Instructions copy_guard(PlanWriter& writer) {
  const std::string folder = std::string(kMovedSources) + "/guard/";
  writer.plan.written.emplace_back(folder + "gfxstack-guard", writer.builder.guard_program);
  writer.plan.programs.emplace_back(folder + "gfxstack-guard");
  writer.plan.written.emplace_back(folder + "guard.txt", facts_of(writer).text());
  return {Copy{folder + "gfxstack-guard", kProgram}, Copy{folder + "guard.txt", host::GuardFacts::kPath}};
}

Words guarded(const Words& entrypoint) {
  Words words{kProgram, "--"};
  util::append(words, entrypoint);
  return words;
}

}  // namespace gfxstack::render
