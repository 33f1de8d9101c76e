#include "commands/check/kernel_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/check/path_names.hpp"
#include "domain/gpu/target_text.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;
using report::Support;

DataState lacking(std::string detail) { return {Support::no_kernel_data, std::move(detail)}; }

std::string xnack_suffix(const gpu::Device& device) {
  if (device.target.xnack == gpu::Setting::any) return "";
  return device.target.xnack == gpu::Setting::on ? "-xnack+" : "-xnack-";
}

// Section by section this follows tensile_host.cpp of rocBLAS, which hipBLASLt and hipSPARSELt copy.
class Tensile {
 public:
  Tensile(const DataPlace& place, const gpu::Device& device, std::string processor, const inventory::Tree& tree,
          const catalogue::HipHistory& history)
      : place_(place), device_(device), processor_(std::move(processor)), tree_(tree), history_(history) {}

  // The first folder that exists is the only one looked in, even if it is empty.
  DataState judge() const {
    std::vector<const Node*> folders;
    for (const std::string& name : {processor_ + xnack_suffix(device_), processor_, std::string(".")})
      if (const Node* folder = tree_.find(name, place_.folder); folder != nullptr && folder->is_folder())
        folders.push_back(folder);
    DataState state = judge_folder(*folders[0]);
    const auto is_whole = [&](const Node* folder) { return judge_folder(*folder).support != Support::no_kernel_data; };
    if (state.support == Support::no_kernel_data && std::any_of(folders.begin() + 1, folders.end(), is_whole))
      state.hiding = folders[0];
    return state;
  }

 private:
  const Node* find_table(const Node& folder, const std::string& stem) const {
    for (const std::string_view suffix : {".dat.zlib", ".dat", ".yaml"})
      if (const Node* file = tree_.find(std::string(stem).append(suffix), &folder)) return file;
    return nullptr;
  }

  bool serves(const Node* file) const {
    return file != nullptr &&
           std::ranges::all_of(file->facts().binary.gpu_code.bundles, [&](const binary::Bundle& bundle) {
             return select_code(bundle, device_, place_.runtime, history_).match != gpu::Match::none;
           });
  }

  // A tuned shard's name ends with its processor; an untuned one is shared, and its code files add theirs.
  bool has_code(const Node& folder, const std::string& shard) const {
    for (const std::string& stem : {shard, shard + "_" + processor_})
      for (const std::string& suffix :
           {std::string(".co"), xnack_suffix(device_) + ".hsaco", std::string(".hsaco"), xnack_suffix(device_) + ".co"})
        if (serves(tree_.find(stem + suffix, &folder))) return true;
    return false;
  }

  DataState judge_shards(const Node& folder, const Node& master) const {
    if (const std::string_view damage = master.facts().setting("damage"); !damage.empty())
      return lacking(fmt::format("{} is damaged: {}", master.path(), damage));
    if (master.size() == 0) return lacking(master.path() + " is empty");
    const std::vector<inventory::Setting>& shards = master.facts().settings;
    std::vector<std::string> absent;
    for (const inventory::Setting& shard : shards) {
      if (find_table(folder, shard.value) == nullptr) {
        absent.push_back(shard.value + ".dat");
      } else if (!has_code(folder, shard.value)) {
        absent.push_back("the code of " + shard.value);
      }
    }
    if (!absent.empty()) {
      DataState state = lacking(fmt::format("{} of the {} shards that {} names are not whole, starting with {}",
                                            absent.size(), shards.size(), master.path(), absent[0]));
      state.absent = std::move(absent);
      return state;
    }
    const auto is_fallback = [](const inventory::Setting& shard) { return util::contains(shard.value, "_fallback"); };
    if (!shards.empty() && std::ranges::all_of(shards, is_fallback))
      return {Support::untuned, "it has only its fallback kernels"};
    return {};
  }

  DataState judge_folder(const Node& folder) const {
    if (const Node* master = find_table(folder, "TensileLibrary_lazy_" + processor_))
      return judge_shards(folder, *master);
    if (find_table(folder, "TensileLibrary_" + processor_) == nullptr &&
        find_table(folder, "TensileLibrary") == nullptr)
      return lacking(fmt::format("{} has no TensileLibrary_lazy_{}.dat", folder.path(), processor_));
    // Such a table names no shards, so only the code files tell whether the GPU is served.
    for (const auto& [name, file] : folder.children)
      if (const std::string target = target_in_path(name); gpu::processor_of(target) == processor_ && serves(file))
        return {};
    return lacking(fmt::format("{} has no code file for it", folder.path()));
  }

  const DataPlace& place_;
  const gpu::Device& device_;
  std::string processor_;
  const inventory::Tree& tree_;
  const catalogue::HipHistory& history_;
};

DataState judge_tensile(const DataPlace& place, const gpu::Device& device, const inventory::Tree& tree,
                        const catalogue::HipHistory& history) {
  DataState state = Tensile(place, device, device.target.processor, tree, history).judge();
  for (const std::string& related : device.processor->runs_code_for) {
    if (state.support != Support::no_kernel_data || !place.runtime.loads_related_code) break;
    if (DataState other = Tensile(place, device, related, tree, history).judge();
        other.support != Support::no_kernel_data)
      state = other;
  }
  return state;
}

// A pack such as amd-gfx110x stands for a family. Only its entries tell which members were built.
DataState judge_aotriton(const Node& folder, const std::string& processor) {
  constexpr std::string_view kPrefix = "amd-gfx";
  std::set<std::string> others;
  for (const auto& [name, pack] : folder.children) {
    if (!name.starts_with(kPrefix) ||
        !util::glob_match("gfx" + util::replace_all(name.substr(kPrefix.size()), "x", "?"), processor))
      continue;
    bool has_files = false;
    std::set<std::string> built;
    for (const Node* file : inventory::Tree::below(*pack)) {
      has_files = has_files || file->is_file();
      for (const inventory::Setting& setting : file->facts().settings)
        if (setting.key == "processor") built.insert(setting.value);
    }
    if (has_files && (built.empty() || built.contains(processor))) return {};
    others.merge(built);
  }
  return lacking(others.empty() ? fmt::format("{} has no kernels for it", folder.path())
                                : fmt::format("its family's kernels in {} are for {} only", folder.path(),
                                              util::join(others, ", ")));
}

// Names go on with the count of compute units, with no mark between: gfx90a68.kdb, gfx1030_36.db.
DataState judge_miopen(const Node* folder, const std::string& processor) {
  DataState state{Support::run_time, "it has no tuning database, so each new convolution is searched for at first use"};
  if (folder == nullptr) return state;
  for (const auto& [name, file] : folder->children) {
    if (!name.starts_with(processor)) continue;
    if (name.ends_with(".kdb")) return {};
    state.detail.clear();
  }
  return state;
}

}  // namespace

DataPlace find_data_place(const Node& library, const catalogue::KernelData& data, const inventory::Tree& tree,
                          const rootfs::Variables& variables) {
  if (!data.variable.empty() && !variables[data.variable].empty()) {
    const std::string path = std::string(variables[data.variable]) + data.below_variable;
    const Node* folder = tree.find(path);
    return {&library, folder != nullptr && folder->is_folder() ? folder : nullptr, path, data.variable};
  }
  for (const std::string& pattern : data.folders) {
    std::vector<const Node*> folders = tree.glob(pattern, *library.parent);
    std::erase_if(folders, [](const Node* folder) { return !folder->is_folder(); });
    if (folders.empty()) continue;
    // Debian has one folder per release of the library, and several releases can be installed.
    const auto own = std::ranges::find_if(folders, [&](const Node* folder) {
      return !folder->children.empty() && folder->children.begin()->second->owner() == library.owner();
    });
    const Node* folder = own == folders.end() ? folders.back() : *own;
    return {&library, folder, folder->path()};
  }
  return {&library, nullptr, std::string(util::parent_path(library.path())) + "/" + data.usual_folder};
}

DataState judge_data(const DataPlace& place, catalogue::KernelData::Layout layout, const gpu::Device& device,
                     const inventory::Tree& tree, const catalogue::HipHistory& history) {
  using Layout = catalogue::KernelData::Layout;
  const std::string& processor = device.target.processor;
  if (layout == Layout::miopen) return judge_miopen(place.folder, processor);
  if (place.folder == nullptr)
    return lacking(place.variable.empty()
                       ? place.path + " is not there"
                       : fmt::format("{} leads to {}, which is not there", place.variable, place.path));
  if (layout == Layout::tensile) return judge_tensile(place, device, tree, history);
  if (layout == Layout::aotriton) return judge_aotriton(*place.folder, processor);
  const Node* own = tree.find(processor, place.folder);
  return own != nullptr && !own->children.empty() ? DataState()
                                                  : lacking(fmt::format("{} has no folder {}", place.path, processor));
}

}  // namespace gfxstack::check
