#include "commands/check/code_map.hpp"

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/check/check.hpp"
#include "commands/check/kpack_search.hpp"
#include "commands/check/path_names.hpp"
#include "commands/check/rows.hpp"

namespace gfxstack::check {
namespace {

using binary::FileKind;
using inventory::Inventory;
using inventory::Node;

constexpr std::string_view kPassedOver = "copies and builds that would not be loaded";

std::string exemption_of(const Node& file, const catalogue::Library* library, const Inventory& inventory,
                         const GpuStack& stack) {
  if (inventory.is_named(file) || (file.owner() != nullptr && file.owner()->is_component())) return "";
  if (stack.is_passed_over(file)) return std::string(kPassedOver);
  if (library != nullptr && util::matches_any(library->side_files, file.name))
    return "kernels of rarely used functions";
  if (stack.reach().has(file) || (stack.run_of(file) != nullptr && !stack.run_of(file)->optional)) return "";
  if (is_test_or_sample(file)) return "tests and samples";
  if (is_in_build_tree(file)) return "build trees";
  const bool link_input = kind_of(file) == FileKind::static_archive || kind_of(file) == FileKind::object ||
                          file.name.ends_with(".a") || file.name.ends_with(".o");
  return link_input && inventory.artifact().is_image ? "static archives and objects" : "";
}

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
    const catalogue::Library* library = knowledge.libraries.of_file(file->path());
    if (library == nullptr) continue;
    Member member{nullptr, file, library, exemption_of(*file, library, system.inventory, stack)};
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

bool is_tensile_file(const Node& file) {
  return file.name.starts_with("TensileLibrary") || file.name.starts_with("Kernels.so-");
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
                     .exemption = counts ? "" : "another Python environment",
                     .wrong_torch = &environment});
  }
}

CodeMap::CodeMap(const rootfs::System& system, const GpuStack& stack, const Knowledge& knowledge, bool gpus_were_asked)
    : runtimes_(find_hip_runtimes(system.inventory, knowledge.hip)),
      is_for_rocm_(gpus_were_asked || !runtimes_.empty()) {
  const Inventory& inventory = system.inventory;
  std::vector<Member> members = libraries_with_later_kernels(system, stack, knowledge, runtimes_);
  for (const Node* node : inventory.notable()) {
    const binary::GpuCode& code = node->facts().binary.gpu_code;
    if (!code.has_amd_code() && node->facts().damage.empty()) continue;
    const auto* bundles = code.kpack
                              ? &gathered_.emplace_back(bundles_from_kpack(*node, inventory.tree(), system.variables))
                              : &code.bundles;
    CodeFile& file =
        files_.emplace_back(CodeFile{node, inventory.shown_path(*node), bundles, runtime_for(*node, stack, runtimes_)});
    if (code.kpack) file.variants = kpack_variants(*node, inventory.tree(), system.variables);
    const catalogue::Library* library = knowledge.libraries.of_file(node->path());
    members.push_back({&file, node, library, exemption_of(*node, library, inventory, stack)});
  }
  drop_files_judged_through_libraries(members);
  // If tests or a build tree are all the code there is, they are what the question is about.
  const auto could_count = [](const Member& member) {
    return member.node->facts().damage.empty() && member.exemption != kPassedOver;
  };
  if (std::ranges::none_of(members,
                           [&](const Member& member) { return member.exemption.empty() && could_count(member); }))
    for (Member& member : members)
      if (could_count(member)) member.exemption.clear();

  add_wrong_torches(system);
  add_rows_of(std::move(members), inventory, rows_);
}

}  // namespace gfxstack::check
