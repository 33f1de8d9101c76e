#include "commands/check/bitsandbytes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"

namespace gfxstack::check {
namespace {

using inventory::Node;

constexpr std::string_view kBitsandbytesPrefix = "libbitsandbytes_rocm";

// A tag has one digit for the major release, and the rest for the minor.
util::Version release_of(const Node& build) {
  return util::Version(std::string(build.name.substr(kBitsandbytesPrefix.size())).insert(1, "."));
}

// The highest lower minor of the same major release, else the lowest higher one.
const Node* nearest_build(const std::vector<const Node*>& builds, const util::Version& hip) {
  const auto distance = [&](const Node* build) {
    const util::Version release = release_of(*build);
    const bool higher = release.part(1) > hip.part(1);
    return std::tuple(release.part(0) != hip.part(0), higher,
                      higher ? release.part(1) - hip.part(1) : hip.part(1) - release.part(1));
  };
  const auto best = std::ranges::min_element(builds, {}, distance);
  return best == builds.end() || std::get<0>(distance(*best)) ? nullptr : *best;
}

std::vector<const Node*> builds_in(const Node& folder) {
  std::vector<const Node*> builds;
  for (const auto& [name, file] : folder.children)
    if (name.starts_with(kBitsandbytesPrefix) && name.ends_with(".so")) builds.push_back(file);
  return builds;
}

}  // namespace

std::vector<const Node*> unused_builds_of_bitsandbytes(const rootfs::Environment& environment,
                                                       const rootfs::System& system) {
  const Node* folder = environment.find_module("bitsandbytes");
  std::vector<const Node*> builds = folder == nullptr ? std::vector<const Node*>() : builds_in(*folder);
  if (const std::optional<Bitsandbytes> choice = choose_bitsandbytes(environment, system.variables)) {
    std::erase(builds, choice->chosen);
    return builds;
  }
  const auto finds_its_hip = [&](const Node* build) {
    return system.loader.find(fmt::format("libamdhip64.so.{}", release_of(*build).part(0))) != nullptr;
  };
  return std::erase_if(builds, finds_its_hip) > 0 ? builds : std::vector<const Node*>();
}

std::optional<Bitsandbytes> choose_bitsandbytes(const rootfs::Environment& environment,
                                                const rootfs::Variables& variables) {
  Bitsandbytes result{.folder = environment.find_module("bitsandbytes")};
  if (result.folder == nullptr || !environment.torch) return std::nullopt;
  result.builds = builds_in(*result.folder);
  if (!environment.torch->is_rocm()) return result;

  const util::Version hip(environment.torch->hip);
  const inventory::Package* package = environment.find_distribution("bitsandbytes");
  const bool old = package != nullptr && util::Version(package->id.version) < util::Version("0.50");
  const std::string_view forced = old ? "" : variables["BNB_ROCM_VERSION"];
  const std::string tag = !forced.empty() ? util::replace_all(forced, ".", "")
                          : old           ? std::to_string(hip.part(0) * 10 + hip.part(1))
                                          : fmt::format("{}{}", hip.part(0), hip.part(1));
  result.wanted = fmt::format("{}{}.so", kBitsandbytesPrefix, tag);
  result.chosen = result.folder->child(result.wanted);
  if (result.chosen == nullptr && !old && forced.empty()) result.chosen = nearest_build(result.builds, hip);
  return result;
}

}  // namespace gfxstack::check
