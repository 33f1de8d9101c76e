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

std::vector<std::string> processors_of_component(const Package* package, const image::Config& config) {
  if (package == nullptr || !package->is_component()) return {};
  const auto label = config.labels.find(std::string(kGpusLabel) + "." + package->id.name);
  std::vector<std::string> processors;
  if (label != config.labels.end())
    for (const std::string_view target : util::split(label->second, ","))
      processors.emplace_back(gpu::processor_of(target));
  return processors;
}

}  // namespace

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

}  // namespace gfxstack::check
