#include <fmt/core.h>

#include <map>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

void check_narrow_component(const Subject& subject, Findings& findings) {
  std::map<std::string, const Row*> by_component;
  for (const Row& row : subject.code.rows())
    if (!row.only_for.empty()) by_component.emplace(row.package->id.name, &row);
  for (const auto& [name, row] : by_component) {
    std::vector<std::string> others;
    for (const gpu::Gpu& gpu : subject.asked_gpus)
      if (!util::has(row->only_for, gpu.target.processor)) others.push_back(gpu.target.id());
    if (others.empty()) continue;
    Finding& finding = findings.add(
        Severity::note, fmt::format("the component {} was built for {} only, and not for {}", name,
                                    util::join_words(row->only_for, "and"), util::join_words(others, "or")));
    finding.gpus = others;
    finding.package = name;
  }
}

}  // namespace

extern const Rule narrow_component{
    .id = "narrow-component",
    .summary = "a component was built for only some of the image's GPUs, on purpose",
    .why =
        "The spec gives this component its own list of GPUs, so it does not affect the verdict for the others. It will "
        "not work on them.",
    .remedy = "if the other GPUs need the component, add them to its `gpus`; otherwise no action is needed",
    .bad =
        "gpu gfx942,gfx950\nlabel gfxstack.gpus.gemm=gfx942\n/app code=gfx942,gfx950\n/gemm code=gfx942\ncomponent "
        "gemm /gemm",
    .good = "gpu gfx942\nlabel gfxstack.gpus.gemm=gfx942\n/gemm code=gfx942\ncomponent gemm /gemm",
    .check = check_narrow_component,
};

}  // namespace gfxstack::check
