#include "commands/check/kpack_search.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/util/text.hpp"
#include "domain/gpu/target_text.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

constexpr std::string_view kPlaceholder = "@GFXARCH@";

struct Archive {
  const Node* file;
  std::optional<gpu::Target> target;  // for which alone its name is tried
};

std::vector<std::string> search_paths(const binary::KpackMarker& marker, const rootfs::Variables& variables) {
  if (const std::string_view off = variables["ROCM_KPACK_DISABLE"]; !off.empty() && !off.starts_with('0')) return {};
  const bool replaced = !variables["ROCM_KPACK_PATH"].empty();
  const std::vector<std::string_view> given =
      util::split(variables[replaced ? "ROCM_KPACK_PATH" : "ROCM_KPACK_PATH_PREFIX"], ":");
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
    archives.push_back({tree.find(std::string(name).append(path.substr(end)), folder),
                        gpu::Target::parse(id).value_or(gpu::Target())});
  }
  return archives;
}

}  // namespace

std::vector<binary::Bundle> bundles_from_kpack(const Node& library, const inventory::Tree& tree,
                                               const rootfs::Variables& variables) {
  const binary::KpackMarker& marker = *library.facts().binary.gpu_code.kpack;
  std::map<std::string_view, binary::Bundle> by_key;
  for (const std::string& key : marker.keys) by_key[key] = {.container = binary::Container::kpack, .key = key};

  for (const std::string& path : search_paths(marker, variables)) {
    for (const Archive& archive : archives_at(path, *library.parent, tree)) {
      if (archive.file == nullptr) continue;
      for (const binary::Bundle& stored : archive.file->facts().binary.gpu_code.bundles) {
        const auto wanted = by_key.find(stored.key);
        if (wanted == by_key.end()) continue;
        std::ranges::copy_if(stored.entries, std::back_inserter(wanted->second.entries), [&](const auto& entry) {
          return !archive.target || gpu::processor_of(entry.target) == archive.target->processor;
        });
      }
    }
  }
  std::vector<binary::Bundle> bundles;
  bundles.reserve(by_key.size());
  for (auto& [key, bundle] : by_key) bundles.push_back(std::move(bundle));
  return bundles;
}

std::vector<KpackVariant> kpack_variants(const Node& library, const inventory::Tree& tree,
                                         const rootfs::Variables& variables) {
  std::vector<KpackVariant> variants;
  for (const std::string& path : search_paths(*library.facts().binary.gpu_code.kpack, variables))
    for (const Archive& archive : archives_at(path, *library.parent, tree))
      if (archive.file != nullptr && archive.target) variants.push_back({*archive.target, archive.file});
  return variants;
}

const Node* hiding_variant(const Node& library, const std::vector<KpackVariant>& variants, const gpu::Device& device) {
  std::vector<KpackVariant> tried = variants;
  std::erase_if(tried,
                [&](const KpackVariant& variant) { return gpu::match(variant.target, device) != gpu::Match::exact; });
  if (tried.size() < 2) return nullptr;
  std::ranges::stable_sort(tried, std::greater(),
                           [](const KpackVariant& variant) { return variant.target.id().size(); });
  const std::vector<std::string>& wanted = library.facts().binary.gpu_code.kpack->keys;
  const std::set<std::string_view> keys(wanted.begin(), wanted.end());
  const auto held = [&](const KpackVariant& variant) {
    return std::ranges::count_if(variant.archive->facts().binary.gpu_code.bundles,
                                 [&](const binary::Bundle& bundle) { return keys.contains(bundle.key); });
  };
  return held(tried.front()) * 2 <= held(tried.back()) && held(tried.back()) > 0 ? tried.front().archive : nullptr;
}

}  // namespace gfxstack::check
