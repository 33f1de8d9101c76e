#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/triton.hpp"

namespace gfxstack::check {
namespace {

using inventory::Package;

// Careless wheels all ship a top-level tests/ or docs/, and namespace packages share an __init__.py.
bool matters(std::string_view path) {
  const std::string_view top = path.substr(0, path.find('/'));
  const bool is_code = path.ends_with(".py") || util::contains(util::base_name(path), ".so");
  return is_code && top != ".." && top != "tests" && top != "test" && top != "docs" && top != "examples" &&
         top != "scripts" && top != "benchmarks";
}

struct Overlap {
  std::vector<std::string_view> paths;
  bool beyond_namespace = false;
};

void check_site(const std::vector<const Package*>& packages, const python::TorchFamily& family, Findings& findings) {
  std::unordered_map<std::string_view, std::pair<std::size_t, std::uint64_t>> first_claims;
  std::map<std::pair<std::size_t, std::size_t>, Overlap> overlaps;
  for (std::size_t index = 0; index < packages.size(); ++index) {
    const inventory::PackageRecord& record = *packages[index]->record();
    for (std::size_t i = 0; i < record.files.size(); ++i) {
      if (!matters(record.files[i])) continue;
      const auto& [first, hash] = first_claims.try_emplace(record.files[i], index, record.claims[i].hash).first->second;
      if (first == index || (hash == record.claims[i].hash && hash != 0)) continue;
      Overlap& overlap = overlaps[{first, index}];
      overlap.paths.emplace_back(record.files[i]);
      overlap.beyond_namespace = overlap.beyond_namespace || !record.files[i].ends_with("__init__.py");
    }
  }
  for (const auto& [pair, overlap] : overlaps) {
    const Package& a = *packages[pair.first];
    const Package& b = *packages[pair.second];
    if (family.is_triton(util::normal_name(a.id.name)) && family.is_triton(util::normal_name(b.id.name))) continue;
    // The CPU and GPU builds of one project, of which the last installed silently wins.
    const bool for_gpu = std::ranges::any_of(std::array{&a, &b}, [](const Package* package) {
      return util::matches_any({"*rocm*", "*migraphx*", "*gpu*", "torch*", "cupy*"},
                               util::normal_name(package->id.name));
    });
    findings
        .add(for_gpu                    ? Severity::error
             : overlap.beyond_namespace ? Severity::warning
                                        : Severity::note,
             fmt::format("{} and {} overwrite each other in {}, such as {}", a.title(), b.title(),
                         util::count_of(overlap.paths.size(), "file"), overlap.paths[0]),
             {a.metadata, b.metadata})
        .subjects = {b.id.name};
  }
}

void check_overlapping_packages(const Subject& subject, Findings& findings) {
  std::map<std::string, std::vector<const Package*>> by_site;
  for (const Package& package : subject.inventory.packages())
    if (package.is_python() && package.record() != nullptr) by_site[package.site()->path()].push_back(&package);
  for (const auto& [site, packages] : by_site) check_site(packages, subject.knowledge.torch_family, findings);
}

}  // namespace

extern const Rule overlapping_packages{
    .id = "overlapping-packages",
    .summary = "two Python packages install different files at the same path",
    .why =
        "The later install silently overwrites the earlier one; for example, onnxruntime overwrites onnxruntime-rocm. "
        "The order can change from one build to the next.",
    .remedy = "uninstall both, and install only the one that you want",
    .bad =
        "pip /site onnxruntime 1.22 owns=onnxruntime/capi.so\npip /site onnxruntime-rocm 1.22 owns=onnxruntime/capi.so",
    .good = "pip /site onnxruntime-rocm 1.22 owns=onnxruntime/capi.so",
    .check = check_overlapping_packages,
};

}  // namespace gfxstack::check
