#include "commands/check/code_map.hpp"

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/check/check.hpp"
#include "commands/check/kpack_search.hpp"
#include "commands/check/path_names.hpp"
#include "commands/check/roles.hpp"
#include "commands/check/rows.hpp"
#include "commands/check/run_time_compilers.hpp"

namespace gfxstack::check {
namespace {

using binary::FileKind;
using inventory::Inventory;
using inventory::Node;

// A file or a package may leave the data to another package, and a wheel split by kpack to its device wheels.
bool must_bring_data(const Node& library, const image::Artifact& artifact) {
  if (artifact.is_image || artifact.source == "folder") return true;
  return library.owner() != nullptr && library.owner()->is_python() && !library.facts().binary.gpu_code.kpack;
}

// Libraries that compile their kernels, or load them from other files, count though they may have no code at all.
std::vector<Member> libraries_with_later_kernels(const rootfs::System& system, const GpuStack& stack,
                                                 const Knowledge& knowledge, const std::vector<HipRuntime>& runtimes) {
  std::set<std::string_view> names;
  for (const catalogue::Library& library : knowledge.libraries.all())
    for (const std::string& pattern : library.paths) names.insert(util::base_name(pattern));
  std::vector<Member> members;
  for (const Node* file : system.inventory.files()) {
    const bool shared_library =
        file->name.starts_with("lib") && util::contains(file->name, ".so") && file->record->facts;
    if (!shared_library && !names.contains(file->name)) continue;
    file = &stack.as_loaded(*file);
    const catalogue::Library* library = knowledge.libraries.of_file(file->path());
    if (library == nullptr) continue;
    Member member{nullptr, file, library, role_of_code(*file, library, system, stack)};
    const std::optional<catalogue::KernelData>& data = library->data;
    if (data && (data->beside.empty() || file->name == data->beside)) {
      DataPlace place = find_data_place(*file, *data, system.inventory.tree(), system.variables);
      place.runtime = runtime_for(*file, stack, runtimes);
      const bool embedded = data->embedded_from > 0 && file->size() >= data->embedded_from;
      if (place.folder != nullptr || (!embedded && must_bring_data(*file, system.inventory.artifact())))
        member.data = std::move(place);
    }
    if (library->run_time || member.data) members.push_back(std::move(member));
  }
  return members;
}

// Vendors leave out the kernel data of a library that is there only because another is linked to it.
void excuse_idle_libraries(std::vector<Member>& members, const Inventory& inventory) {
  std::set<const inventory::Stored*> idle;
  for (const Member& member : members) {
    if (!member.data || member.data->folder != nullptr || !member.data->variable.empty() ||
        member.library->idle_under.empty())
      continue;
    const auto is_it = [&](const std::string& name) {
      return util::matches_any(member.library->stems, catalogue::library_stem(name));
    };
    std::set<bool> users_are_listed;
    for (const Node* user : inventory.notable())
      if (rootfs::linking_of(user) != nullptr && std::ranges::any_of(rootfs::linking_of(user)->needed, is_it))
        users_are_listed.insert(util::matches_any(member.library->idle_under, catalogue::library_stem(user->name)));
    if (users_are_listed == std::set{true}) idle.insert(member.node->stored);
  }
  for (Member& member : members)
    if (idle.contains(member.node->stored))
      member.role = Role::unused("libraries that are linked to, but never called");
}

// Software may keep a few helper kernels among its data and compile the rest, or use them for one feature alone.
void add_embedded_code(std::vector<Member> embedded, const catalogue::Loading& loading, std::vector<Member>& members) {
  std::set<const inventory::Package*> owners;
  for (const Member& member : members) owners.insert(member.node->owner());
  const bool is_all = std::ranges::none_of(members, [&](const Member& member) {
    return member.role.need != Need::never && !is_part_of_rocm(*member.node, loading);
  });
  for (Member& member : embedded) {
    if (member.node->owner() != nullptr && owners.contains(member.node->owner())) continue;
    if (member.role.is_needed() && !is_all && !is_in_package_for_rocm(*member.node, loading))
      member.role = Role::feature("the kernels that it has built in");
    members.push_back(std::move(member));
  }
}

bool is_tensile_file(const Node& file) {
  return file.name.starts_with("TensileLibrary") || file.name.starts_with("Kernels.so-");
}

// Returns whether the kpack loader that would read the file's archives gives up after the most specific one.
bool stops_at_first_archive(const CodeFile& file, const rootfs::System& system, const catalogue::HipHistory& history) {
  const rootfs::Environment* environment = system.environment_of(*file.node);
  const util::Version hip = is_exact(file.runtime.hip) ? file.runtime.hip
                            : environment != nullptr && environment->has_rocm_torch()
                                ? util::Version(environment->torch->hip)
                                : util::Version();
  return hip < history.kpack_fallthrough_since;
}

// Kernel files are judged through the library that looks for them, if it is there, and kpack archives likewise.
void drop_files_judged_through_libraries(std::vector<Member>& members) {
  std::set<const catalogue::Library*> libraries;
  std::set<const Node*> folders;
  bool has_kpack_library = false;
  for (const Member& member : members) {
    if (member.data) libraries.insert(member.library);
    if (member.data) folders.insert(member.data->folder);
    has_kpack_library = has_kpack_library || (member.file != nullptr && member.file->uses_kpack());
  }
  std::erase_if(members, [&](const Member& member) {
    if (member.file == nullptr || !member.file->damage().empty()) return false;
    if (kind_of(*member.node) == FileKind::kpack_archive) return has_kpack_library;
    return kind_of(*member.node) == FileKind::loose && !target_in_path(member.file->path).empty() &&
           (libraries.contains(member.library) || (!libraries.empty() && is_tensile_file(*member.node)) ||
            folders.contains(member.node->parent) || folders.contains(member.node->parent->parent));
  });
}

}  // namespace

// A torch for CUDA or the CPU is a gap like any other, unless the environment is beside the point.
void CodeMap::add_wrong_torches(const rootfs::System& system) {
  const auto has_torch = [](const rootfs::Environment& each) { return each.torch.has_value(); };
  const bool active_has_torch =
      !system.environments.empty() && system.environments[0].is_active && has_torch(system.environments[0]);
  const bool any_has_rocm = std::ranges::any_of(system.environments, &rootfs::Environment::has_rocm_torch);
  std::set<const Node*> seen;
  for (const rootfs::Environment& environment : system.environments) {
    if (!is_for_rocm_ || !environment.torch || environment.torch->is_rocm() ||
        !seen.insert(environment.torch->folder).second)
      continue;
    const bool counts = active_has_torch ? environment.is_active : !any_has_rocm;
    rows_.push_back({.name = "torch",
                     .version = environment.torch->version,
                     .package = environment.torch->package,
                     .role = counts ? Role() : Role::unused("another Python environment"),
                     .wrong_torch = &environment});
  }
}

CodeMap::CodeMap(const rootfs::System& system, const GpuStack& stack, const Knowledge& knowledge, bool gpus_were_asked)
    : runtimes_(find_hip_runtimes(system.inventory, knowledge.hip)),
      is_for_rocm_(gpus_were_asked || !runtimes_.empty()) {
  const Inventory& inventory = system.inventory;
  std::vector<Member> members = libraries_with_later_kernels(system, stack, knowledge, runtimes_);
  std::vector<Member> embedded;
  for (const Node* node : inventory.notable()) {
    const binary::GpuCode& code = node->facts().binary.gpu_code;
    const bool is_registered = code.has_amd_code() || !node->facts().damage.empty();
    // The run time has kernels of its own for every GPU that it knows, and these are no workload.
    if (!is_registered && (code.embedded.empty() || is_part_of_rocm(*node, knowledge.loading))) continue;
    node = &stack.as_loaded(*node);
    const auto* bundles = code.kpack
                              ? &gathered_.emplace_back(bundles_from_kpack(*node, inventory.tree(), system.variables))
                          : is_registered ? &code.bundles
                                          : &code.embedded;
    CodeFile& file =
        files_.emplace_back(CodeFile{node, inventory.shown_path(*node), bundles, runtime_for(*node, stack, runtimes_)});
    if (code.kpack && stops_at_first_archive(file, system, knowledge.hip))
      file.variants = kpack_variants(*node, inventory.tree(), system.variables);
    const catalogue::Library* library = knowledge.libraries.of_file(node->path());
    (is_registered ? members : embedded).push_back({&file, node, library, role_of_code(*node, library, system, stack)});
  }
  drop_files_judged_through_libraries(members);
  excuse_idle_libraries(members, inventory);
  compilers_ = find_run_time_compilers(members, system, stack, knowledge.loading, !runtimes_.empty());
  for (const Node* file : compilers_) members.push_back({.node = file});
  add_embedded_code(std::move(embedded), knowledge.loading, members);
  // If tests or a build tree are all the code there is, they are what the question is about.
  const auto could_count = [](const Member& member) {
    return member.node->facts().damage.empty() && member.role.what != kPassedOver;
  };
  if (std::ranges::none_of(
          members, [&](const Member& member) { return member.role.need != Need::never && could_count(member); }))
    for (Member& member : members)
      if (could_count(member)) member.role = {};

  add_wrong_torches(system);
  add_rows_of(std::move(members), inventory, rows_);
}

}  // namespace gfxstack::check
