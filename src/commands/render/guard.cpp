#include "commands/render/guard.hpp"

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/render/python_stages.hpp"
#include "domain/catalogue/known_bad.hpp"
#include "inputs/host/guard_facts.hpp"

namespace gfxstack::render {
namespace {

constexpr const char* kProgram = "/usr/local/bin/gfxstack-guard";

host::GuardFacts facts_of(const Draft& draft) {
  host::GuardFacts facts{.targets = gpu::target_ids(draft.spec.gpus), .has_torch = has_rocm_torch(draft)};
  Words built;
  for (const gpu::Gpu& gpu : draft.spec.gpus) util::add_once(built, gpu.target.processor);
  const std::vector<catalogue::KnownBad> known_bad = catalogue::known_bad(draft.data);
  const gpu::Table table(draft.data);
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

std::string copy_guard(Draft& draft) {
  const std::string folder = std::string(kMovedSources) + "/guard/";
  draft.plan.written.emplace_back(folder + "gfxstack-guard", draft.builder.guard_program);
  draft.plan.programs.emplace_back(folder + "gfxstack-guard");
  draft.plan.written.emplace_back(folder + "guard.txt", facts_of(draft).text());
  return "COPY " + folder + "gfxstack-guard " + kProgram + "\nCOPY " + folder + "guard.txt " + host::GuardFacts::kPath +
         "\n";
}

Words guarded(const Words& entrypoint) {
  Words words{kProgram, "--"};
  util::append(words, entrypoint);
  return words;
}

}  // namespace gfxstack::render
