#include "commands/check/rule.hpp"

#include <set>

#include "base/util/text.hpp"

namespace gfxstack::check {

extern const Rule cuda_torch, baked_gpu_setting, missing_gpu_code, missing_device_wheel, unloadable_gpu_code,
    missing_kernel_data, shadowing_variant, unreadable_file, companion_mismatch, two_tritons, wrong_triton,
    library_not_found, two_rocm_copies, symbol_version, executable_stack, undefined_symbol, bitsandbytes_binary,
    package_policy, partial_gpu_code, empty_kernels, overlapping_packages, known_bad_combination,
    gpu_newer_than_runtime, mixed_rocm, stale_path, run_time_compiler_tools, unwritable_cache, build_list_left_set,
    stray_cuda_wheels, dead_bytes, leftover_files, duplicate_files, other_gpus, xnack_mode, untuned_kernel_data,
    narrow_component, uncounted_code, malformed_library, missing_library_link, hidden_editable_install, unnamed_gpu,
    expected_from_system;

const Rules& rules() {
  static const Rules kRules(report::ExampleKind::image, {&cuda_torch,
                                                         &baked_gpu_setting,
                                                         &library_not_found,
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
                                                         &two_rocm_copies,
                                                         &malformed_library,
                                                         &missing_library_link,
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
                                                         &hidden_editable_install,
                                                         &unnamed_gpu,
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
                                                         &expected_from_system,
                                                         &uncounted_code});
  return kRules;
}

RuleProperties properties_of(const Finding& finding) {
  const Rule* rule = rules().find(finding.rule);
  return rule == nullptr ? RuleProperties{.effect = Effect::breaks_policy} : rule->properties;
}

std::vector<std::string> stems_of(const std::vector<const inventory::Node*>& files) {
  std::set<std::string_view> stems;
  for (const inventory::Node* file : files)
    if (file->owner() != nullptr) stems.insert(catalogue::library_stem(file->name));
  return {stems.begin(), stems.end()};
}

}  // namespace gfxstack::check
