#include "check/kpack_search.hpp"

#include <algorithm>

#include "util/text.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

constexpr std::string_view kPlaceholder = "@GFXARCH@";

struct Archive {
  const Node* file;
  std::string processor;  // for which alone its name is tried; empty if it is tried for all
};

std::vector<std::string> search_paths(const binary::KpackMarker& marker,
                                      const std::map<std::string, std::string>& environment) {
  const auto variable = [&](const std::string& name) {
    return environment.contains(name) ? std::string_view(environment.at(name)) : "";
  };
  if (const std::string_view off = variable("ROCM_KPACK_DISABLE"); !off.empty() && !off.starts_with('0')) return {};
  const bool replaced = !variable("ROCM_KPACK_PATH").empty();
  const std::vector<std::string_view> given =
      util::split(variable(replaced ? "ROCM_KPACK_PATH" : "ROCM_KPACK_PATH_PREFIX"), ":");
  std::vector<std::string> paths(given.begin(), given.end());
  if (!replaced) paths.insert(paths.end(), marker.search_paths.begin(), marker.search_paths.end());
  return paths;
}

// The loader puts each name of the device in the placeholder. We go the other way, from the files that are there.
std::vector<Archive> archives_at(std::string_view path, const Node& from, const inventory::Tree& tree) {
  const std::size_t mark = path.find(kPlaceholder);
  if (mark == std::string_view::npos) return {{tree.find(path, &from)}};
  const std::size_t start = path.rfind('/', mark) + 1;
  const std::size_t end = std::min(path.find('/', mark), path.size());
  const std::string_view before = path.substr(start, mark - start);
  const std::string_view after = path.substr(mark, end - mark).substr(kPlaceholder.size());
  const Node* folder = tree.find(path.substr(0, start), &from);
  if (folder == nullptr) return {};
  std::vector<Archive> archives;
  for (const auto& [name, child] : folder->children) {
    if (name.size() <= before.size() + after.size() || !name.starts_with(before) || !name.ends_with(after)) continue;
    const std::string_view id = name.substr(before.size(), name.size() - before.size() - after.size());
    archives.push_back(
        {tree.find(std::string(name).append(path.substr(end)), folder), std::string(id.substr(0, id.find(':')))});
  }
  return archives;
}

}  // namespace

std::vector<binary::Bundle> bundles_from_kpack(const Node& library, const inventory::Tree& tree,
                                               const std::map<std::string, std::string>& environment) {
  const binary::KpackMarker& marker = *library.facts().binary.gpu_code.kpack;
  std::map<std::string_view, binary::Bundle> by_key;
  for (const std::string& key : marker.keys) by_key[key] = {.container = binary::Container::kpack, .key = key};

  for (const std::string& path : search_paths(marker, environment)) {
    for (const Archive& archive : archives_at(path, *library.parent, tree)) {
      if (archive.file == nullptr) continue;
      for (const binary::Bundle& stored : archive.file->facts().binary.gpu_code.bundles) {
        const auto wanted = by_key.find(stored.key);
        if (wanted == by_key.end()) continue;
        std::ranges::copy_if(stored.entries, std::back_inserter(wanted->second.entries), [&](const auto& entry) {
          return archive.processor.empty() || entry.target.substr(0, entry.target.find(':')) == archive.processor;
        });
      }
    }
  }
  std::vector<binary::Bundle> bundles;
  bundles.reserve(by_key.size());
  for (auto& [key, bundle] : by_key) bundles.push_back(std::move(bundle));
  return bundles;
}

}  // namespace gfxstack::check
