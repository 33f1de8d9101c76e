#include <fmt/core.h>

#include <algorithm>

#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

// missing-kernel-data says more about those.
bool is_reported_with_data(const std::string& name, const Subject& subject) {
  return std::ranges::any_of(subject.gpus, [&](const GpuCoverage& gpu) {
    return subject.gpus_were_asked && std::ranges::any_of(gpu.usual().rows, [&](const RowCoverage& row) {
             return row.data.support == Support::no_kernel_data && row.place->variable == name;
           });
  });
}

void check_stale_path(const Subject& subject, Findings& findings) {
  std::vector<std::string> names = subject.knowledge.loading.path_variables;
  for (const catalogue::Library& library : subject.knowledge.libraries.all())
    if (library.data && !library.data->variable.empty()) names.push_back(library.data->variable);
  for (const std::string& name : names) {
    const std::string_view path = subject.system.variables[name];
    if (!path.starts_with('/') || subject.inventory.tree().find(path) != nullptr || subject.is_provided(path) ||
        is_reported_with_data(name, subject))
      continue;
    // Whatever GPU it has, a library that cannot do without its data will not find it.
    const bool fatal = std::ranges::any_of(subject.code.rows(), [&](const Row& row) {
      return row.role.is_needed() && !row.data.empty() && row.data[0].variable == name && !row.compiles_at_run_time;
    });
    findings.add(fatal ? Severity::error : Severity::warning,
                 fmt::format("{} leads to {}, which is not there", name, path));
  }
}

}  // namespace

extern const Rule stale_path{
    .id = "stale-path",
    .summary = "an environment variable that ROCm reads points to a path that does not exist",
    .why =
        "The variable is usually inherited from a base image or an earlier ROCm. It replaces the library's own search, "
        "so installed files are not found.",
    .remedy = "unset it or correct it; if the host mounts that path, list it under `provided` in [check]",
    .bad = "env ROCM_PATH=/opt/rocm-6.4.1\n/opt/rocm-7.2.4/lib/libamdhip64.so.7 elf",
    .good = "env ROCM_PATH=/opt/rocm-7.2.4\n/opt/rocm-7.2.4/lib/libamdhip64.so.7 elf",
    .check = check_stale_path,
};

}  // namespace gfxstack::check
