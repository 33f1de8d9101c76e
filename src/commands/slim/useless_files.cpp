#include "commands/slim/useless_files.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/check/bitsandbytes.hpp"
#include "commands/check/path_names.hpp"
#include "commands/slim/build_files.hpp"
#include "commands/slim/device_wheels.hpp"
#include "commands/slim/droppable.hpp"

namespace gfxstack::slim {
namespace {

using binary::FileKind;
using inventory::Node;
using inventory::Stored;
using inventory::Tree;
using Nodes = std::vector<const Node*>;
using NodeSet = std::unordered_set<const Node*>;

const binary::GpuCode& code_of(const Node& file) { return file.facts().binary.gpu_code; }

// A folder of a known library, in which some kinds of file may be dropped.
struct LibraryFolder {
  const Node* folder;
  const Droppable* droppable;
};

std::vector<LibraryFolder> library_folders(const check::Subject& subject, const Nodes& all,
                                           const std::vector<Droppable>& droppables) {
  std::vector<LibraryFolder> folders;
  for (const check::Row& row : subject.code.rows())
    for (const check::DataPlace& place : row.data)
      if (const Droppable* droppable = util::find_named(droppables, row.library->name);
          droppable != nullptr && place.folder != nullptr)
        folders.push_back({place.folder, droppable});
  // A library may be in another package than its data, or be a copy that the loader would not pick.
  for (const Node* node : all) {
    if (node->children.empty()) continue;
    const std::string path = node->path();
    for (const Droppable& droppable : droppables)
      if (droppable.has_folder(path)) folders.push_back({node, &droppable});
  }
  return folders;
}

// A link that is named after another GPU goes too, if what it leads to does.
void add_kernel_data(const LibraryFolder& library, const Wanted& wanted, UselessFiles& useless, NodeSet& others_links) {
  const std::size_t above = library.folder->path().size() - (library.folder->parent == nullptr ? 1 : 0);
  for (const Node* node : Tree::below(*library.folder)) {
    if (node->is_folder() || !wanted.names_only_others(node->path().substr(above))) continue;
    if (node->is_symlink()) others_links.insert(node);
    if (node->is_file() && library.droppable->has_file(node->name) && !node->facts().binary.linking &&
        !wanted.wants_some_of(code_of(*node)))
      useless.emplace(node, Kind::kernel_data);
  }
}

bool is_others_kpack(const binary::GpuCode& code, const Wanted& wanted) {
  const auto is_others = [&](const binary::Bundle& bundle) {
    return std::ranges::all_of(bundle.entries,
                               [&](const auto& entry) { return wanted.names_only_others(entry.target); });
  };
  return code.kind == FileKind::kpack_archive && !code.bundles.empty() && std::ranges::all_of(code.bundles, is_others);
}

void add_bitsandbytes(const LibraryFolder& library, const check::Subject& subject, const Wanted& wanted,
                      UselessFiles& useless) {
  const Node& folder = *library.folder;
  std::unordered_set<const Node*> needed;
  for (const rootfs::Environment& environment : subject.system.environments) {
    const auto choice = check::choose_bitsandbytes(environment, subject.system.variables);
    if (!choice || choice->folder != &folder) continue;
    if (choice->chosen == nullptr) return;
    needed.insert(choice->chosen);
  }
  // With no torch to say which release, each build that could serve stays.
  const bool is_decided = !needed.empty();
  Nodes builds;
  for (const auto& [name, file] : folder.children) {
    if (!file->is_file() || !library.droppable->has_file(name)) continue;
    builds.push_back(file);
    if (!is_decided && (wanted.wants_some_of(code_of(*file)) || !file->facts().damage.empty())) needed.insert(file);
  }
  for (const Node* build : builds)
    if (!needed.empty() && !needed.contains(build)) useless.emplace(build, Kind::bitsandbytes);
}

// A file stays if any name of it stays, be that a hard link or a symbolic link.
void spare_what_is_shared(const Nodes& all, const Tree& tree, const NodeSet& others_links, UselessFiles& useless) {
  NodeSet spared;
  for (const Node* link : all) {
    const Node* target =
        link->is_symlink() && !others_links.contains(link) ? tree.find(link->name, link->parent) : nullptr;
    // A link to a whole tree, such as /opt/rocm, says nothing about the GPUs whose files are in it.
    if (target == nullptr || (!target->is_file() && check::target_in_path(target->name).empty()) ||
        !spared.insert(target).second)
      continue;
    for (const Node* reached : Tree::below(*target)) useless.erase(reached);
  }
  std::unordered_map<const Stored*, std::uint32_t> useless_names;
  for (const auto& [file, kind] : useless) ++useless_names[file->stored];
  std::erase_if(useless,
                [&](const auto& each) { return useless_names[each.first->stored] < each.first->stored->names; });
  for (const Node* link : others_links)
    if (const auto target = useless.find(tree.find(link->name, link->parent)); target != useless.end())
      useless.emplace(link, Kind(target->second));
}

}  // namespace

UselessFiles find_useless_files(const check::Subject& subject, const Wanted& wanted, Depth depth) {
  if (!subject.inventory.artifact().named_files.empty()) return {};
  const Tree& tree = subject.inventory.tree();
  const Nodes all = Tree::below(tree.root());
  UselessFiles useless;
  NodeSet others_links;
  const std::vector<Droppable> droppables = droppable_files(subject.request.data);
  for (const LibraryFolder& library : library_folders(subject, all, droppables)) {
    const Kind kind = library.droppable->kind;
    if (kind == Kind::kernel_data) add_kernel_data(library, wanted, useless, others_links);
    if (kind == Kind::bitsandbytes) add_bitsandbytes(library, subject, wanted, useless);
    if (kind != Kind::kpack) continue;
    for (const Node* file : Tree::below(*library.folder))
      if (library.droppable->has_file(file->name) && is_others_kpack(code_of(*file), wanted))
        useless.emplace(file, kind);
  }
  for (const Node* file : files_of_others_device_wheels(subject, wanted)) useless[file] = Kind::device_wheel;
  for (const Node* node : depth == Depth::run_time ? find_build_files(subject, all) : Nodes()) {
    if (node->is_symlink()) others_links.insert(node);
    if (node->is_file()) useless.emplace(node, Kind::build_files);
  }
  spare_what_is_shared(all, tree, others_links, useless);
  return useless;
}

}  // namespace gfxstack::slim
