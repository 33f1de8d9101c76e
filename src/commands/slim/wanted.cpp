#include "commands/slim/wanted.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/check/path_names.hpp"
#include "domain/gpu/target_text.hpp"

namespace gfxstack::slim {
std::vector<std::string> targets_in(const binary::Bundle& bundle) {
  std::vector<std::string> targets;
  targets.reserve(bundle.entries.size());
  for (const binary::CodeObject& entry : bundle.entries) targets.push_back(entry.target);
  return targets;
}

Wanted::Wanted(const check::Subject& subject)
    : table_(subject.knowledge.gpus), forces_spirv_(!subject.system.variables["HIP_FORCE_SPIRV_CODEOBJECT"].empty()) {
  const bool loads_related = std::ranges::any_of(subject.code.runtimes(), &check::HipRuntime::loads_related_code);
  for (const check::GpuCoverage& gpu : subject.gpus) {
    // By its own name, by the one that the image's override gives it, and by one that would help it.
    for (const gpu::Processor* processor :
         {table_.find(gpu.gpu.target.processor), gpu.usual().device.processor, gpu.safe_override})
      add(processor, loads_related ? Related::wanted : Related::unwanted);
  }
}

Wanted::Wanted(const gpu::Table& table, const std::vector<gpu::Gpu>& gpus, Related related) : table_(table) {
  for (const gpu::Gpu& gpu : gpus) add(table_.find(gpu.target.processor), related);
}

void Wanted::add(const gpu::Processor* processor, Related related) {
  if (processor == nullptr) return;
  processors_.insert({processor->name, processor->generic});
  if (related == Related::wanted) processors_.insert(processor->runs_code_for.begin(), processor->runs_code_for.end());
  util::append(devices_, gpu::devices_for({processor->name}, table_));
}

std::vector<bool> Wanted::choose(const std::vector<std::string>& targets) const {
  // Generic code is not enough: an older run time passes over it.
  const auto has_own_code = [&](const gpu::Device& device) {
    return std::ranges::any_of(targets, [&](const std::string& id) {
      const std::optional<gpu::Target> target = gpu::Target::parse(id);
      return target && gpu::match(*target, device) == gpu::Match::exact;
    });
  };
  std::vector<bool> kept;
  for (const std::string& target : targets) {
    const std::string processor(gpu::processor_of(target));
    kept.push_back(processor == gpu::kSpirv ? forces_spirv_ || !std::ranges::all_of(devices_, has_own_code)
                                            : processors_.contains(processor) || table_.find(processor) == nullptr);
  }
  return kept;
}

// gfx90a68 is gfx90a with 68 compute units, and gfx110x is a family.
bool Wanted::is_other(const std::string& mention) const {
  const std::string pattern = "gfx" + util::replace_all(util::lower(mention.substr(3)), "x", "?");
  bool is_known = false;
  for (const gpu::Processor& processor : table_.processors()) {
    if (!mention.starts_with(processor.name) && !util::glob_match(pattern, processor.name)) continue;
    if (processors_.contains(processor.name)) return false;
    is_known = true;
  }
  return is_known;
}

bool Wanted::names_only_others(std::string_view text) const {
  const std::vector<std::string> mentions = check::targets_in_path(text);
  return !mentions.empty() && std::ranges::all_of(mentions, [&](const std::string& each) {
    return is_other(std::string(gpu::processor_of(each)));
  });
}

bool Wanted::wants_some_of(const binary::GpuCode& code) const {
  return std::ranges::any_of(code.bundles,
                             [&](const binary::Bundle& bundle) { return util::has(choose(targets_in(bundle)), true); });
}

std::uint64_t Wanted::unwanted_bytes(const binary::GpuCode& code) const {
  std::uint64_t bytes = 0;
  for (const binary::Bundle& bundle : code.bundles) {
    const std::vector<bool> kept = choose(targets_in(bundle));
    for (std::size_t i = 0; i < kept.size(); ++i)
      if (!kept[i]) bytes += std::max<std::uint64_t>(bundle.entries[i].bytes, 1);
    // One entry always stays.
    if (!kept.empty() && !util::has(kept, true))
      bytes -= std::ranges::min(bundle.entries, {}, &binary::CodeObject::bytes).bytes;
  }
  return bytes;
}

}  // namespace gfxstack::slim
