#include "domain/catalogue/libraries.hpp"

#include <algorithm>
#include <array>

#include "base/util/text.hpp"

namespace gfxstack::catalogue {

using util::matches_any;

namespace {

std::optional<KernelData> kernel_data(const util::Value& row) {
  if (row.is_null()) return std::nullopt;
  constexpr std::array<std::string_view, 4> kLayouts{"tensile", "aotriton", "miopen", "folder-per-gpu"};
  const auto* layout = std::ranges::find(kLayouts, row["layout"].string());
  const std::vector<std::string> folders = row["folders"].strings();
  if (layout == kLayouts.end() || folders.empty()) throw util::Error("kernel data needs a known layout, and folders");
  return KernelData{.layout = static_cast<KernelData::Layout>(layout - kLayouts.begin()),
                    .beside = row["beside"].string(),
                    .variable = row["variable"].string(),
                    .below_variable = row["below_variable"].string(),
                    .folders = folders,
                    .usual_folder = row["usual"].is_null() ? folders[0] : row["usual"].string(),
                    .embedded_from = static_cast<std::uint64_t>(row["embedded_from"].integer())};
}

std::vector<std::pair<std::string, std::string>> caches(const util::Value& table) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const auto& [variable, folder] : table.object()) pairs.emplace_back(variable, folder.string());
  return pairs;
}

}  // namespace

bool Library::is_made_for(std::string_view processor) const {
  return !matches_any(absent_for, processor) && (only_for.empty() || matches_any(only_for, processor));
}

Libraries::Libraries(const data::DataFiles& data) {
  data.load("libraries.toml", [&](const util::Value& document) {
    for (const auto& [name, row] : document.object())
      libraries_.push_back({.name = name,
                            .stems = row["stems"].strings(),
                            .paths = row["paths"].strings(),
                            .absent_for = row["absent_for"].strings(),
                            .only_for = row["only_for"].strings(),
                            .feature = row["feature"].string(),
                            .feature_on = row["feature_on"].strings(),
                            .feature_of_torch = row["feature_of_torch"].flag(),
                            .idle_under = row["idle_under"].strings(),
                            .run_time = row["run_time"].flag(),
                            .narrow_bundles = row["narrow_bundles"].real(),
                            .one_of = row["one_of"].flag(),
                            .side_files = row["side_files"].strings(),
                            .data = kernel_data(row["data"]),
                            .caches = caches(row["caches"])});
  });
}

const Library* Libraries::of_file(std::string_view path) const {
  const std::string_view stem = library_stem(util::base_name(path));
  const auto found = std::ranges::find_if(libraries_, [&](const Library& library) {
    return matches_any(library.stems, stem) || matches_any(library.paths, path);
  });
  return found == libraries_.end() ? nullptr : &*found;
}

std::string_view library_stem(std::string_view file_name) {
  constexpr std::size_t kHashLength = 8;
  std::string_view stem = file_name.substr(0, file_name.find('.'));
  const auto ends_with_hash = [&] {
    const std::size_t dash = stem.rfind('-');
    return dash != std::string_view::npos && stem.size() - dash - 1 == kHashLength &&
           stem.find_first_not_of("0123456789abcdef", dash + 1) == std::string_view::npos;
  };
  while (ends_with_hash()) stem.remove_suffix(kHashLength + 1);
  return stem;
}

}  // namespace gfxstack::catalogue
