#include "check/code_map.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "check/check.hpp"
#include "check/kpack_search.hpp"
#include "check/path_names.hpp"
#include "util/text.hpp"

namespace gfxstack::check {
namespace {

using binary::FileKind;
using inventory::Inventory;
using inventory::Node;
using inventory::Package;

// Up to this many files of a package or folder get a row each.
constexpr std::size_t kMostSeparateFiles = 3;

FileKind kind_of(const Node& file) { return file.facts().binary.gpu_code.kind; }

constexpr std::string_view kPassedOver = "copies and builds that would not be loaded";

std::string exemption_of(const Node& file, const catalogue::Library* library, const Inventory& inventory,
                         const GpuStack& stack) {
  if (inventory.is_named(file) || (file.owner() != nullptr && file.owner()->is_component())) return "";
  if (stack.is_passed_over(file)) return std::string(kPassedOver);
  if (library != nullptr && util::matches_any(library->side_files, file.name))
    return "kernels of rarely used functions";
  if (stack.run_of(file) != nullptr && !stack.run_of(file)->optional) return "";
  if (is_test_or_sample(file)) return "tests and samples";
  if (is_in_build_tree(file)) return "build trees";
  const bool link_input = kind_of(file) == FileKind::static_archive || kind_of(file) == FileKind::object ||
                          file.name.ends_with(".a") || file.name.ends_with(".o");
  return link_input && inventory.artifact().is_image ? "static archives and objects" : "";
}

struct Member {
  const CodeFile* file = nullptr;  // null where it only stands for a library that compiles or loads its kernels later
  const Node* node = nullptr;
  const catalogue::Library* library = nullptr;
  std::string exemption;
  std::optional<DataPlace> data;
};

std::vector<Alternatives> pieces_of(const std::vector<Member>& members, const Inventory& inventory) {
  std::vector<Alternatives> pieces;
  std::map<std::string, std::size_t> by_key;
  for (const Member& member : members) {
    if (member.file == nullptr) continue;
    const bool alone = inventory.is_named(*member.node) || !member.file->damage().empty();
    const std::string key = alone ? ""
                            : member.library != nullptr && member.library->one_of
                                ? member.node->parent->path()
                                : sibling_key(member.file->path, kind_of(*member.node) == FileKind::loose);
    const std::size_t index = key.empty() ? pieces.size() : by_key.try_emplace(key, pieces.size()).first->second;
    if (index == pieces.size()) pieces.emplace_back();
    pieces[index].push_back(member.file);
  }
  return pieces;
}

// AMD splits a library into one package per GPU, and those are judged as one: amdrocm-rand7.14-*.
std::string name_for_any_gpu(const Package& package) {
  const std::string target = package.is_component() ? "" : target_in_path(package.id.name);
  return target.empty() ? package.id.name : util::replace_all(package.id.name, target, "*");
}

// Members with one key share a row. A wheel's copy of a library is another row than the system's.
std::string group_key(const Member& member) {
  const Package* owner = member.node->owner();
  const std::string package = owner == nullptr ? "" : owner->id.manager + " " + name_for_any_gpu(*owner);
  if (member.library != nullptr)
    return member.exemption + " 1 " + member.library->name + (package.starts_with("python") ? package : "");
  if (owner != nullptr) return member.exemption + " 2 " + package;
  const std::string siblings = sibling_key(member.file->path, kind_of(*member.node) == FileKind::loose);
  const std::string_view folder = util::parent_path(siblings.empty() ? member.file->path : siblings);
  return (member.exemption + " 3 ").append(folder);
}

void name_library_row(Row& row) {
  row.name = row.library->name;
  if (row.package == nullptr) return;
  const std::string package = util::lower(row.package->id.name);
  if (util::contains(package, util::lower(row.name)) || util::contains(util::lower(row.name), package)) {
    row.version = row.package->upstream_version();
  } else {
    row.name += " in " + row.package->id.name;
  }
}

void add_rows(const std::vector<Member>& members, const Inventory& inventory, std::vector<Row>& rows) {
  const auto owned =
      std::ranges::find_if(members, [](const Member& member) { return member.node->owner() != nullptr; });
  Row row{.library = members[0].library,
          .package = owned == members.end() ? nullptr : owned->node->owner(),
          .exemption = members[0].exemption};
  for (const Member& member : members)
    if (member.data) row.data.push_back(*member.data);
  std::vector<Alternatives> pieces = pieces_of(members, inventory);
  const bool own_work = row.library == nullptr && (row.package == nullptr || row.package->is_component());
  if (own_work && (pieces.size() <= kMostSeparateFiles || inventory.is_named(*members[0].node))) {
    for (Alternatives& piece : pieces) {
      row.name =
          piece.size() == 1 ? piece[0]->path : sibling_key(piece[0]->path, kind_of(*piece[0]->node) == FileKind::loose);
      row.pieces = {std::move(piece)};
      rows.push_back(row);
    }
    return;
  }
  row.pieces = std::move(pieces);
  if (row.library != nullptr) {
    name_library_row(row);
  } else if (row.package != nullptr) {
    const bool has_one_owner =
        std::ranges::all_of(members, [&](const Member& each) { return each.node->owner() == row.package; });
    row.name = has_one_owner ? row.package->id.name : name_for_any_gpu(*row.package);
    row.version = row.package->upstream_version();
  } else {
    row.name = std::string(util::parent_path(members[0].file->path)) + "/";
  }
  rows.push_back(std::move(row));
}

// A file or a package may leave the data to another package, and a wheel split by kpack to its device wheels.
bool must_bring_data(const Node& library, const image::Artifact& artifact) {
  if (artifact.is_image || artifact.source == "folder") return true;
  return library.owner() != nullptr && library.owner()->is_python() && !library.facts().binary.gpu_code.kpack;
}

// Libraries that compile their kernels, or load them from other files, count though they may have no code at all.
std::vector<Member> libraries_with_later_kernels(const system::System& system, const GpuStack& stack,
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

std::vector<std::string> processors_of_component(const Package* package, const image::Config& config) {
  if (package == nullptr || !package->is_component()) return {};
  const auto label = config.labels.find(std::string(kGpusLabel) + "." + package->id.name);
  std::vector<std::string> processors;
  if (label != config.labels.end())
    for (const std::string_view target : util::split(label->second, ","))
      processors.emplace_back(target.substr(0, target.find(':')));
  return processors;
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

std::vector<const CodeFile*> Row::files() const {
  std::vector<const CodeFile*> all;
  for (const Alternatives& piece : pieces) all.insert(all.end(), piece.begin(), piece.end());
  return all;
}

std::vector<std::string> Row::targets() const {
  if (!pieces.empty()) return targets_of(files());
  std::set<std::string> named;
  for (const DataPlace& place : data)
    if (place.folder != nullptr && !library->run_time)
      for (const auto& [file_name, file] : place.folder->children) named.insert(target_in_path(file_name));
  named.erase("");
  return {named.begin(), named.end()};
}

std::vector<std::string> targets_of(const std::vector<const CodeFile*>& files) {
  std::set<std::string_view> targets;
  for (const CodeFile* file : files)
    for (const binary::Bundle& bundle : *file->bundles)
      for (const binary::CodeObject& entry : bundle.entries) targets.insert(entry.target);
  return {targets.begin(), targets.end()};
}

// A torch for CUDA or the CPU is a gap like any other, unless the environment is beside the point.
void CodeMap::add_wrong_torches(const system::System& system) {
  const auto has_torch = [](const system::Environment& each) { return each.torch.has_value(); };
  const bool active_has_torch =
      !system.environments.empty() && system.environments[0].is_active && has_torch(system.environments[0]);
  const bool any_has_rocm = std::ranges::any_of(system.environments, &system::Environment::has_rocm_torch);
  std::set<const Node*> seen;
  for (const system::Environment& environment : system.environments) {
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

CodeMap::CodeMap(const system::System& system, const GpuStack& stack, const Knowledge& knowledge, bool gpus_were_asked)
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
  std::map<std::string, std::vector<Member>> groups;
  for (Member& member : members) groups[group_key(member)].push_back(std::move(member));
  for (const auto& [key, group] : groups) add_rows(group, inventory, rows_);
  for (Row& row : rows_) row.only_for = processors_of_component(row.package, inventory.artifact().config);
}

}  // namespace gfxstack::check
