#include "check/code_map.hpp"

#include <algorithm>
#include <map>
#include <set>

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

std::string exemption_of(const Node& file, const Inventory& inventory) {
  if (inventory.is_named(file) || (file.owner() != nullptr && file.owner()->is_component())) return "";
  if (is_test_or_sample(file)) return "tests and samples";
  if (is_in_build_tree(file)) return "build trees";
  const bool link_input = kind_of(file) == FileKind::static_archive || kind_of(file) == FileKind::object ||
                          file.name.ends_with(".a") || file.name.ends_with(".o");
  return link_input && inventory.artifact().is_image ? "static archives and objects" : "";
}

struct Member {
  const CodeFile* file = nullptr;  // null for a library that compiles at run time
  const Node* node = nullptr;
  const catalogue::Library* library = nullptr;
  std::string exemption;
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

// Members with one key share a row. A wheel's copy of a library is another row than the system's.
std::string group_key(const Member& member) {
  const Package* owner = member.node->owner();
  const std::string package = owner == nullptr ? "" : owner->id.manager + " " + owner->id.name;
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
    row.name = row.package->id.name;
    row.version = row.package->upstream_version();
  } else {
    row.name = std::string(util::parent_path(members[0].file->path)) + "/";
  }
  rows.push_back(std::move(row));
}

// Such a library counts though it may have no code at all.
std::vector<Member> run_time_compilers(const Inventory& inventory, const catalogue::Libraries& libraries) {
  std::set<std::string_view> names;
  for (const catalogue::Library& library : libraries.all())
    for (const std::string& pattern : library.paths)
      if (library.run_time) names.insert(util::base_name(pattern));
  std::vector<Member> members;
  for (const Node* file : inventory.files()) {
    const bool shared_library =
        file->name.starts_with("lib") && util::contains(file->name, ".so") && file->record->facts;
    if (!shared_library && !names.contains(file->name)) continue;
    const catalogue::Library* library = libraries.of_file(file->path());
    if (library != nullptr && library->run_time)
      members.push_back({nullptr, file, library, exemption_of(*file, inventory)});
  }
  return members;
}

}  // namespace

std::vector<const CodeFile*> Row::files() const {
  std::vector<const CodeFile*> all;
  for (const Alternatives& piece : pieces) all.insert(all.end(), piece.begin(), piece.end());
  return all;
}

std::vector<std::string> targets_of(const std::vector<const CodeFile*>& files) {
  std::set<std::string_view> targets;
  for (const CodeFile* file : files)
    for (const binary::Bundle& bundle : *file->bundles)
      for (const binary::CodeObject& entry : bundle.entries) targets.insert(entry.target);
  return {targets.begin(), targets.end()};
}

CodeMap::CodeMap(const Inventory& inventory, const catalogue::Libraries& libraries,
                 const catalogue::HipHistory& history, const std::map<std::string, std::string>& environment)
    : runtimes_(find_hip_runtimes(inventory, history)) {
  std::vector<Member> members = run_time_compilers(inventory, libraries);
  for (const Node* node : inventory.notable()) {
    const binary::GpuCode& code = node->facts().binary.gpu_code;
    if (!code.has_amd_code() && node->facts().damage.empty()) continue;
    const auto* bundles =
        code.kpack ? &gathered_.emplace_back(bundles_from_kpack(*node, inventory.tree(), environment)) : &code.bundles;
    const CodeFile& file =
        files_.emplace_back(CodeFile{node, inventory.shown_path(*node), bundles, nearest_runtime(runtimes_, *node)});
    members.push_back({&file, node, libraries.of_file(node->path()), exemption_of(*node, inventory)});
  }
  // Archives are judged through the libraries that use them, if any are there.
  if (!gathered_.empty())
    std::erase_if(members, [](const Member& member) { return kind_of(*member.node) == FileKind::kpack_archive; });
  // If tests or a build tree are all the code there is, they are what the question is about.
  const auto is_readable = [](const Member& member) { return member.node->facts().damage.empty(); };
  if (std::ranges::none_of(members,
                           [&](const Member& member) { return member.exemption.empty() && is_readable(member); }))
    for (Member& member : members)
      if (is_readable(member)) member.exemption.clear();

  std::map<std::string, std::vector<Member>> groups;
  for (Member& member : members) groups[group_key(member)].push_back(std::move(member));
  for (const auto& [key, group] : groups) add_rows(group, inventory, rows_);
}

}  // namespace gfxstack::check
