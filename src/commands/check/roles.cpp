#include "commands/check/roles.hpp"

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/check/path_names.hpp"
#include "domain/catalogue/warm_caches.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

const catalogue::PlugIn* plug_in_of(const Node& file, const catalogue::Loading& loading) {
  const std::string path = file.path();
  const auto found = std::ranges::find_if(
      loading.plug_ins, [&](const catalogue::PlugIn& each) { return util::matches_any(each.paths, path); });
  return found == loading.plug_ins.end() ? nullptr : &*found;
}

Role role_of_library(const catalogue::Library* library, const rootfs::System& system) {
  if (library == nullptr || library->feature.empty() || !library->feature_on.empty()) return {};
  if (library->feature_of_torch && std::ranges::none_of(system.environments, &rootfs::Environment::has_rocm_torch))
    return {};
  return Role::feature(library->feature);
}

bool is_link_input(const Node& file) {
  const binary::FileKind kind = file.facts().binary.gpu_code.kind;
  return kind == binary::FileKind::static_archive || kind == binary::FileKind::object || file.name.ends_with(".a") ||
         file.name.ends_with(".o");
}

}  // namespace

bool is_insisted_on(const Node& file, const inventory::Inventory& inventory) {
  return inventory.is_named(file) || (file.owner() != nullptr && file.owner()->is_component());
}

bool is_part_of_rocm(const Node& file, const catalogue::Loading& loading) {
  return loading.rocm.has(file.name) || loading.rocm_dependencies.has(file.name) ||
         util::matches_any(loading.rocm_paths, file.path());
}

bool is_in_package_for_rocm(const Node& file, const catalogue::Loading& loading) {
  return file.owner() != nullptr && loading.names_rocm(file.owner()->id.name, file.owner()->id.version);
}

Role role_of_root(const Node& file, const rootfs::System& system, const Reach& reach, const Knowledge& knowledge) {
  const catalogue::Loading& loading = knowledge.loading;
  const bool has_code = file.facts().binary.gpu_code.has_amd_code();
  if (reach.is_started(file) || system.inventory.is_named(file)) return {};
  if (const catalogue::PlugIn* plug_in = plug_in_of(file, loading)) {
    if (!plug_in->feature.empty()) return Role::feature(plug_in->feature);
    return has_code ? Role::feature("that plug-in") : Role::unused("plug-ins");
  }
  if (is_insisted_on(file, system.inventory) || loading.single.has(file.name)) return {};
  // ROCm's own libraries are linked to, so their users do not start without them.
  if (has_code)
    return loading.rocm.has(file.name) ? Role() : role_of_library(knowledge.libraries.of_file(file.path()), system);
  // Wheels carry programs and libraries that their Python code never opens, and ROCm has many side tools.
  const bool is_side_tool = system.environment_of(file) != nullptr
                                ? is_program(file) || loading.rocm.has(file.name)
                                : file.owner() != nullptr || file.path().starts_with("/opt/rocm");
  return is_side_tool ? Role::unused("side tools") : Role();
}

void raise_only_ways(std::vector<Run>& runs, const catalogue::Loading& loading) {
  // A package's own copy of ROCm is no way to the GPU by itself.
  std::set<const inventory::Package*> with_other_way;
  for (const Run& run : runs)
    for (const rootfs::Object& object : std::span(run.process.objects).subspan(run.first))
      if (run.role.is_needed() && !loading.rocm.has(object.file->name) && uses_rocm(*object.file, loading))
        with_other_way.insert(object.file->owner());
  for (Run& run : runs) {
    const Node& root = *run.root;

    if (root.owner() == nullptr || run.role.is_needed() || with_other_way.contains(root.owner()) || is_program(root) ||
        util::matches_any(loading.rocm_paths, root.path()))
      continue;
    const catalogue::PlugIn* plug_in = plug_in_of(root, loading);
    const Role only_way = Role::feature(root.owner()->id.name + "'s use of AMD GPUs");
    if (plug_in != nullptr && plug_in->may_be_all) run.role = is_in_package_for_rocm(root, loading) ? Role() : only_way;
    if (plug_in == nullptr && run.role.need == Need::never && root.owner()->is_python()) run.role = only_way;
  }
}

Role role_of_code(const Node& file, const catalogue::Library* library, const rootfs::System& system,
                  const GpuStack& stack) {
  const Run* run = stack.run_of(file);
  if (!is_insisted_on(file, system.inventory)) {
    if (stack.is_passed_over(file)) return Role::unused(std::string(kPassedOver));
    if (file.path().starts_with(catalogue::kWarmFolder)) return Role::unused("caches of compiled kernels");
    if (library != nullptr && util::matches_any(library->side_files, file.path()))
      return Role::unused("kernels of rarely used functions");
    if (!stack.reach().has(file) && (run == nullptr || run->role.need == Need::never)) {
      if (is_test_or_sample(file)) return Role::unused("tests and samples");
      if (is_in_build_tree(file)) return Role::unused("build trees");
      if (is_link_input(file) && system.inventory.artifact().is_image)
        return Role::unused("static archives and objects");
    }
    if (library == nullptr && run != nullptr && run->role.need == Need::for_feature) return run->role;
  }
  return role_of_library(library, system);
}

}  // namespace gfxstack::check
