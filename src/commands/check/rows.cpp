#include "commands/check/rows.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/util/text.hpp"
#include "commands/check/check.hpp"
#include "commands/check/path_names.hpp"
#include "domain/gpu/target_text.hpp"

namespace gfxstack::check {
namespace {

using binary::FileKind;
using inventory::Inventory;
using inventory::Package;

// Up to this many files of a package or folder get a row each.
constexpr std::size_t kMostSeparateFiles = 3;

// Files with the same key stand in for each other. The key is empty for a file that stands alone.
std::string key_of_alternatives(const Member& member) {
  if (member.library != nullptr && member.library->one_of) return member.node->parent->path();
  const bool is_loose = kind_of(*member.node) == FileKind::loose;
  std::string key = sibling_key(member.file->path, is_loose);
  // A code object has one target, so a package that has several must choose among them by the GPU.
  const bool is_chosen =
      member.file->is_embedded() || (is_loose && member.file->bundles->size() == 1 &&
                                     member.file->bundles->front().container == binary::Container::bare);
  return key.empty() && is_chosen && member.node->owner() != nullptr && !member.node->owner()->is_component()
             ? "of the package"
             : key;
}

std::vector<Alternatives> pieces_of(const std::vector<Member>& members, const Inventory& inventory) {
  std::vector<Alternatives> pieces;
  std::map<std::string, std::size_t> by_key;
  for (const Member& member : members) {
    if (member.file == nullptr) continue;
    const bool alone = inventory.is_named(*member.node) || !member.file->damage().empty();
    const std::string key = alone ? "" : key_of_alternatives(member);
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
  const std::string role = member.role.need == Need::to_start ? "" : member.role.what;
  if (member.library != nullptr)
    return role + " 1 " + member.library->name + (package.starts_with("python") ? package : "");
  if (owner != nullptr) return role + " 2 " + package;
  if (member.file == nullptr) return role + " 4 " + member.node->path();
  const std::string siblings = sibling_key(member.file->path, kind_of(*member.node) == FileKind::loose);
  const std::string_view folder = util::parent_path(siblings.empty() ? member.file->path : siblings);
  return (role + " 3 ").append(folder);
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
          .role = members[0].role,
          .compiles_at_run_time =
              members[0].library != nullptr ? members[0].library->run_time : members[0].file == nullptr};
  for (const Member& member : members)
    if (member.data) row.data.push_back(*member.data);
  std::vector<Alternatives> pieces = pieces_of(members, inventory);
  const bool own_work = row.library == nullptr && (row.package == nullptr || row.package->is_component());
  if (own_work && !pieces.empty() && (pieces.size() <= kMostSeparateFiles || inventory.is_named(*members[0].node))) {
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
    row.name = members[0].file == nullptr ? inventory.shown_path(*members[0].node)
                                          : std::string(util::parent_path(members[0].file->path)) + "/";
  }
  rows.push_back(std::move(row));
}

std::vector<std::string> processors_of_component(const Package* package, const image::Config& config) {
  if (package == nullptr || !package->is_component()) return {};
  const auto label = config.labels.find(std::string(gpu::kGpusLabel) + "." + package->id.name);
  std::vector<std::string> processors;
  if (label != config.labels.end())
    for (const std::string_view target : util::split(label->second, ","))
      processors.emplace_back(gpu::processor_of(target));
  return processors;
}

// A pack of AOTriton may be named for a family, and then only its entries tell the members.
std::set<std::string> targets_of_data(const inventory::Node& entry) {
  std::set<std::string> targets;
  for (const inventory::Node* file : inventory::Tree::below(entry))
    for (const inventory::Setting& setting : file->facts().settings)
      if (setting.key == "processor") targets.insert(setting.value);
  return targets.empty() ? std::set{target_in_path(entry.name)} : targets;
}

}  // namespace

Role Row::role_on(const std::string& processor) const {
  const bool is_feature = role.is_needed() && library != nullptr && util::matches_any(library->feature_on, processor);
  return is_feature ? Role::feature(library->feature) : role;
}

void add_rows_of(std::vector<Member> members, const Inventory& inventory, std::vector<Row>& rows) {
  std::map<std::string, std::vector<Member>> groups;
  for (Member& member : members) groups[group_key(member)].push_back(std::move(member));
  for (const auto& [key, group] : groups) add_rows(group, inventory, rows);
  for (Row& row : rows) row.only_for = processors_of_component(row.package, inventory.artifact().config);
}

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
      for (const auto& [file_name, file] : place.folder->children) named.merge(targets_of_data(*file));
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

}  // namespace gfxstack::check
