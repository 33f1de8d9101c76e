#include "commands/check/run_time_compilers.hpp"

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/check/path_names.hpp"
#include "commands/check/roles.hpp"
#include "inputs/binary/data_scan.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

bool links_to(const Node& file, const catalogue::Stems& stems) {
  const binary::Linking* linking = rootfs::linking_of(&file);
  return linking != nullptr &&
         std::ranges::any_of(linking->needed, [&](const std::string& name) { return stems.has(name); });
}

bool names_a_compiler(const Node& file, const catalogue::Loading& loading) {
  return std::ranges::any_of(file.facts().binary.gpu_code.names, [&](const std::string& name) {
    return name == binary::kCompileFunction || loading.compilers.has(name);
  });
}

bool shows_a_sign(const Node& file, const catalogue::Loading& loading) {
  if (links_to(file, loading.compilers) || names_a_compiler(file, loading)) return true;
  if (file.owner() == nullptr || !file.owner()->is_python()) return false;
  const binary::Linking* linking = rootfs::linking_of(&file);
  return file.name == "ockl.bc" || !file.facts().setting("compiler").empty() ||
         (linking != nullptr && util::contains(linking->wanted_symbols, "hipModuleLoad"));
}

}  // namespace

std::vector<const Node*> find_run_time_compilers(const std::vector<Member>& members, const rootfs::System& system,
                                                 const GpuStack& stack, const catalogue::Loading& loading,
                                                 bool has_hip) {
  if (!has_hip && (system.loader.has_libc() || system.inventory.artifact().is_image)) return {};
  std::set<const inventory::Package*> settled;
  std::set<const Node*> with_code;
  for (const Member& member : members) {
    if (member.role.need != Need::never) settled.insert(member.node->owner());
    with_code.insert(member.node);
  }
  for (const Node* file : system.inventory.notable())
    if (file->facts().binary.gpu_code.has_cuda || links_to(*file, loading.cuda)) settled.insert(file->owner());
  for (const rootfs::Environment& environment : system.environments)
    if (environment.torch) settled.insert(environment.torch->package);
  settled.erase(nullptr);

  std::vector<const Node*> found;
  for (const Node* file : system.inventory.files()) {
    if (!shows_a_sign(*file, loading) || settled.contains(file->owner()) || with_code.contains(file) ||
        is_part_of_rocm(*file, loading) || role_of_code(*file, nullptr, system, stack).need == Need::never ||
        is_test_or_sample(*file))
      continue;
    // In a root, a system package's tool is no sign of a workload unless the container starts it.
    const bool is_system_tool = system.loader.has_libc() && file->owner() != nullptr && !file->owner()->is_python() &&
                                !file->owner()->is_component() && !stack.reach().is_started(*file) &&
                                (stack.run_of(*file) == nullptr || !stack.run_of(*file)->role.is_needed());
    if (is_system_tool) continue;
    found.push_back(file);
    if (file->owner() != nullptr) settled.insert(file->owner());
  }
  return found;
}

}  // namespace gfxstack::check
