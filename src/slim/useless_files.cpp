#include "slim/useless_files.hpp"

#include <algorithm>
#include <unordered_set>

#include "check/bitsandbytes.hpp"
#include "check/path_names.hpp"
#include "util/text.hpp"

namespace gfxstack::slim {
namespace {

using binary::FileKind;
using inventory::Node;
using inventory::Stored;
using inventory::Tree;
using Nodes = std::vector<const Node*>;

const binary::GpuCode& code_of(const Node& file) { return file.facts().binary.gpu_code; }

bool names_a_gpu(const Node& node) { return !check::target_in_path(node.name).empty(); }

// Only here is a GPU's name in a path sure to mean that no other GPU reads the file.
std::unordered_set<const Node*> kernel_data_folders(const check::Subject& subject, const Nodes& all) {
  std::unordered_set<const Node*> folders;
  for (const check::Row& row : subject.code.rows())
    for (const check::DataPlace& place : row.data)
      if (place.folder != nullptr) folders.insert(place.folder);
  // And those of copies that the loader would not pick, or whose library is in another package.
  for (const Node* node : all) {
    if (node->parent == nullptr) continue;
    const Node* folder = node->parent;
    if (node->is_file() && node->name.starts_with("TensileLibrary"))
      folders.insert(folder->name.starts_with("gfx") && folder->parent != nullptr ? folder->parent : folder);
    if (node->name == "aotriton.images" || (node->name == "db" && folder->name == "miopen") ||
        (node->name == "hsa" && folder->name.starts_with("aiter")))
      folders.insert(node);
  }
  return folders;
}

void add_kernel_data(const Node& folder, const Wanted& wanted, UselessFiles& useless) {
  const std::size_t above = folder.path().size() - (folder.parent == nullptr ? 1 : 0);
  for (const Node* file : Tree::below(folder))
    if (file->is_file() && !file->facts().binary.linking && !wanted.wants_some_of(code_of(*file)) &&
        wanted.names_only_others(file->path().substr(above)))
      useless.emplace(file, Kind::kernel_data);
}

// One thing made once for each GPU, anywhere: the others go if one for a chosen GPU is there.
void add_loose_siblings(const Nodes& all, const Wanted& wanted, UselessFiles& useless) {
  std::map<std::string, Nodes> families;
  for (const Node* file : all)
    if (file->is_file() && code_of(*file).kind == FileKind::loose && !code_of(*file).bundles.empty())
      families[check::sibling_key(file->path(), true)].push_back(file);
  families.erase("");
  const auto serves = [&](const Node* file) { return wanted.wants_some_of(code_of(*file)); };
  for (const auto& [key, files] : families) {
    if (std::ranges::none_of(files, serves)) continue;
    for (const Node* file : files)
      if (!serves(file) && wanted.names_only_others(check::target_in_path(file->path())))
        useless.emplace(file, Kind::kernel_data);
  }
}

bool is_others_kpack(const binary::GpuCode& code, const Wanted& wanted) {
  const auto is_others = [&](const binary::Bundle& bundle) {
    return std::ranges::all_of(bundle.entries,
                               [&](const auto& entry) { return wanted.names_only_others(entry.target); });
  };
  return code.kind == FileKind::kpack_archive && !code.bundles.empty() && std::ranges::all_of(code.bundles, is_others);
}

void add_bitsandbytes(const Node& folder, const check::Subject& subject, const Wanted& wanted, UselessFiles& useless) {
  std::unordered_set<const Node*> needed;
  for (const system::Environment& environment : subject.system.environments) {
    const auto choice = check::choose_bitsandbytes(environment, subject.system.variables);
    if (!choice || choice->folder != &folder) continue;
    if (choice->chosen == nullptr) return;
    needed.insert(choice->chosen);
  }
  // With no torch to say which release, each build that could serve stays.
  const bool is_decided = !needed.empty();
  Nodes builds;
  for (const auto& [name, file] : folder.children) {
    if (!file->is_file() || !util::matches_any({"libbitsandbytes_rocm*.so", "libbitsandbytes_cuda*.so"}, name))
      continue;
    builds.push_back(file);
    if (!is_decided && (wanted.wants_some_of(code_of(*file)) || !file->facts().damage.empty())) needed.insert(file);
  }
  for (const Node* build : builds)
    if (!needed.empty() && !needed.contains(build)) useless.emplace(build, Kind::bitsandbytes);
}

void spare_what_is_shared(const Nodes& all, const Tree& tree, const Wanted& wanted, UselessFiles& useless) {
  std::unordered_map<const Node*, const Node*> others_links;
  for (const Node* link : all) {
    const Node* target = link->is_symlink() ? tree.find(link->name, link->parent) : nullptr;
    if (target == nullptr) continue;
    if (wanted.names_only_others(names_a_gpu(*link) ? link->name : link->parent->name)) {
      others_links[link] = target;
    } else if (target->is_file() || names_a_gpu(*target)) {
      for (const Node* reached : Tree::below(*target)) useless.erase(reached);
    }
  }
  std::unordered_map<const Stored*, std::uint32_t> useless_names;
  for (const auto& [file, kind] : useless) ++useless_names[file->stored];
  std::erase_if(useless,
                [&](const auto& each) { return useless_names[each.first->stored] < each.first->stored->names; });
  for (const auto& [link, target] : others_links)
    if (useless.contains(target)) useless.emplace(link, Kind::kernel_data);
}

}  // namespace

UselessFiles find_useless_files(const check::Subject& subject, const Wanted& wanted) {
  if (!subject.inventory.artifact().named_files.empty()) return {};
  const Tree& tree = subject.inventory.tree();
  const Nodes all = Tree::below(tree.root());
  UselessFiles useless;
  for (const Node* node : all) {
    if (node->is_file() && is_others_kpack(code_of(*node), wanted)) useless.emplace(node, Kind::kpack);
    if (node->name == "bitsandbytes") add_bitsandbytes(*node, subject, wanted, useless);
  }
  for (const Node* folder : kernel_data_folders(subject, all)) add_kernel_data(*folder, wanted, useless);
  add_loose_siblings(all, wanted, useless);
  spare_what_is_shared(all, tree, wanted, useless);
  return useless;
}

}  // namespace gfxstack::slim
