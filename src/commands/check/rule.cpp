#include "commands/check/rule.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "base/util/text.hpp"

namespace gfxstack::check {

extern const Rule cuda_torch, missing_gpu_code, missing_device_wheel, unloadable_gpu_code, missing_kernel_data,
    shadowing_variant, unreadable_file, no_gpu_code, baked_gpu_setting, companion_mismatch, two_tritons, wrong_triton,
    library_not_found, two_rocm_copies, symbol_version, executable_stack, undefined_symbol, bitsandbytes_binary,
    package_policy, partial_gpu_code, empty_kernels, overlapping_packages, known_bad_combination,
    gpu_newer_than_runtime, mixed_rocm, stale_path, run_time_compiler_tools, unwritable_cache, build_list_left_set,
    stray_cuda_wheels, dead_bytes, leftover_files, duplicate_files, other_gpus, xnack_mode, untuned_kernel_data,
    narrow_component, uncounted_code;

std::span<const Rule* const> all_rules() {
  static constexpr std::array kRules{&cuda_torch,
                                     &baked_gpu_setting,
                                     &missing_gpu_code,
                                     &missing_device_wheel,
                                     &unloadable_gpu_code,
                                     &missing_kernel_data,
                                     &shadowing_variant,
                                     &unreadable_file,
                                     &no_gpu_code,
                                     &companion_mismatch,
                                     &two_tritons,
                                     &wrong_triton,
                                     &library_not_found,
                                     &two_rocm_copies,
                                     &symbol_version,
                                     &executable_stack,
                                     &undefined_symbol,
                                     &bitsandbytes_binary,
                                     &package_policy,
                                     &partial_gpu_code,
                                     &empty_kernels,
                                     &overlapping_packages,
                                     &known_bad_combination,
                                     &gpu_newer_than_runtime,
                                     &mixed_rocm,
                                     &stale_path,
                                     &run_time_compiler_tools,
                                     &unwritable_cache,
                                     &build_list_left_set,
                                     &stray_cuda_wheels,
                                     &dead_bytes,
                                     &leftover_files,
                                     &duplicate_files,
                                     &other_gpus,
                                     &xnack_mode,
                                     &untuned_kernel_data,
                                     &narrow_component,
                                     &uncounted_code};
  return kRules;
}

const Rule* find_rule(std::string_view id) {
  const auto found = std::ranges::find(all_rules(), id, &Rule::id);
  return found == all_rules().end() ? nullptr : *found;
}

std::vector<std::string> stems_of(const std::vector<const inventory::Node*>& files) {
  std::set<std::string_view> stems;
  for (const inventory::Node* file : files)
    if (file->owner() != nullptr) stems.insert(catalogue::library_stem(file->name));
  return {stems.begin(), stems.end()};
}

Finding& Findings::add(Severity severity, std::string message, const std::vector<const inventory::Node*>& files) {
  Finding finding{.rule = std::string(rule_.id),
                  .severity = severity,
                  .message = std::move(message),
                  .help = std::string(rule_.remedy)};
  for (const inventory::Node* file : files) finding.paths.push_back(subject_.inventory.shown_path(*file));
  if (!files.empty() && files[0]->is_file()) {
    const inventory::Stored& first = *files[0]->stored;
    if (first.owner != nullptr) finding.package = first.owner->id.name;
    if (const image::Layer& layer = subject_.inventory.artifact().layers[first.layer]; layer.has_whiteouts) {
      finding.layer = first.layer + 1;
      finding.step = layer.created_by;
    }
  }
  return findings_.emplace_back(std::move(finding));
}

}  // namespace gfxstack::check
