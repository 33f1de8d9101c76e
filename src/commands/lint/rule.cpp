#include "commands/lint/rule.hpp"

#include "commands/lint/lint.hpp"

namespace gfxstack::lint {

extern const Rule no_gpu_target, cuda_torch, dead_layer, swallowed_failure, rocm_version_mismatch, baked_gpu_setting,
    overlapping_packages, leftover_build_files, unpinned_source, cleanup_misses, unquoted_requirement, rocm_repository,
    companion_source, malformed_value, lost_setting, fake_gpu_detection, device_group, empty_path_element, broken_shell,
    unsigned_packages, slow_search, removed_editable_source, hidden_editable_install, replaced_triton, shared_version,
    wider_than_torch, gpu_not_in_list, gpu_not_in_release;

const Rules& rules() {
  static const Rules kRules(report::ExampleKind::recipe, {&no_gpu_target,
                                                          &gpu_not_in_list,
                                                          &gpu_not_in_release,
                                                          &cuda_torch,
                                                          &dead_layer,
                                                          &swallowed_failure,
                                                          &rocm_version_mismatch,
                                                          &baked_gpu_setting,
                                                          &overlapping_packages,
                                                          &leftover_build_files,
                                                          &unpinned_source,
                                                          &cleanup_misses,
                                                          &unquoted_requirement,
                                                          &rocm_repository,
                                                          &companion_source,
                                                          &malformed_value,
                                                          &lost_setting,
                                                          &fake_gpu_detection,
                                                          &device_group,
                                                          &empty_path_element,
                                                          &broken_shell,
                                                          &unsigned_packages,
                                                          &slow_search,
                                                          &removed_editable_source,
                                                          &hidden_editable_install,
                                                          &replaced_triton,
                                                          &shared_version,
                                                          &wider_than_torch});
  return kRules;
}

report::Manual manual() { return rules().manual(); }

bool has_rule(std::string_view id) { return rules().find(id) != nullptr; }

}  // namespace gfxstack::lint
