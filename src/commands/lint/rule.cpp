#include "commands/lint/rule.hpp"

#include <array>

#include "commands/lint/lint.hpp"

namespace gfxstack::lint {

extern const Rule no_gpu_target, cuda_torch, dead_layer, swallowed_failure, rocm_version_mismatch, baked_gpu_setting,
    overlapping_packages, leftover_build_files, unpinned_source, cleanup_misses, unquoted_requirement, rocm_repository,
    companion_source, malformed_value, lost_setting, fake_gpu_detection, device_group, empty_path_element, broken_shell,
    unsigned_packages, slow_search;

std::span<const Rule* const> all_rules() {
  static constexpr std::array kRules{
      &no_gpu_target,        &cuda_torch,           &dead_layer,           &swallowed_failure, &rocm_version_mismatch,
      &baked_gpu_setting,    &overlapping_packages, &leftover_build_files, &unpinned_source,   &cleanup_misses,
      &unquoted_requirement, &rocm_repository,      &companion_source,     &malformed_value,   &lost_setting,
      &fake_gpu_detection,   &device_group,         &empty_path_element,   &broken_shell,      &unsigned_packages,
      &slow_search};
  return kRules;
}

report::Manual manual() {
  report::Manual entries;
  for (const Rule* rule : all_rules()) entries.push_back(rule->entry);
  return entries;
}

}  // namespace gfxstack::lint
