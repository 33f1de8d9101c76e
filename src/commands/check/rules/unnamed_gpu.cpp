#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "inputs/host/known.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

void check_unnamed_gpu(const Subject& subject, Findings& findings) {
  std::vector<const Node*> tables;
  std::ranges::copy_if(subject.inventory.notable(), std::back_inserter(tables),
                       [](const Node* file) { return file->name == "amdgpu.ids"; });
  if (tables.empty() || subject.code.runtimes().empty()) return;
  std::vector<std::string> labels;
  std::vector<std::string> targets;
  for (const gpu::Gpu& gpu : subject.asked_gpus) {
    const std::vector<std::string> ids = host::pci_ids_of(gpu.target.processor, gpu.product);
    const auto has_name = [&](const std::string& id) {
      return std::ranges::any_of(tables, [&](const Node* table) { return !table->facts().setting(id).empty(); });
    };
    // Many APUs have no name in any table.
    const host::KnownProcessor* processor = host::known_processor(gpu.target.processor);
    if (ids.empty() || processor == nullptr || processor->integrated || std::ranges::any_of(ids, has_name)) continue;
    labels.push_back(gpu.label());
    targets.push_back(gpu.target.id());
  }
  if (labels.empty()) return;
  findings
      .add(Severity::warning,
           fmt::format("no amdgpu.ids file lists a product name for {}", util::join_words(labels, "or")), tables)
      .gpus = targets;
}

}  // namespace

extern const Rule unnamed_gpu{
    .id = "unnamed-gpu",
    .summary = "libdrm's table of product names is older than the GPU",
    .why =
        "HIP takes a GPU's name from amdgpu.ids. Without an entry the name is empty or generic, and programs that "
        "choose tuning files by it, such as vLLM and SGLang, fail or run untuned.",
    .remedy = "install a newer libdrm-common, or AMD's libdrm-amdgpu-common",
    .bad =
        "gpu gfx942\n/app code=gfx942\n/lib/libamdhip64.so.7 elf\n/usr/share/libdrm/amdgpu.ids text=738C, 01, AMD "
        "Instinct MI100",
    .good =
        "gpu gfx942\n/app code=gfx942\n/lib/libamdhip64.so.7 elf\n/usr/share/libdrm/amdgpu.ids text=74A1, 00, AMD "
        "Instinct MI300X",
    .check = check_unnamed_gpu,
};

}  // namespace gfxstack::check
