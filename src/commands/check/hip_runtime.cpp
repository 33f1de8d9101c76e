#include "commands/check/hip_runtime.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/names.hpp"
#include "base/util/text.hpp"
#include "domain/catalogue/libraries.hpp"

namespace gfxstack::check {
namespace {

using gpu::Match;
using inventory::Node;
using util::Version;

// Stands for any minor release, where a name gives only the major one.
constexpr std::string_view kAnyMinor = ".99";

std::string_view version_in_name(std::string_view name) {
  const std::size_t mark = name.find(".so.");
  return mark == std::string_view::npos ? "" : name.substr(mark + 4);
}

// AMD's wheel of the run time has ROCm's release as its own version.
std::string version_by_wheel(const Node& library, const catalogue::HipHistory& history) {
  if (library.owner() == nullptr || !util::normal_name(library.owner()->id.name).starts_with("rocm-sdk-")) return "";
  const Version release(library.owner()->id.version);
  for (const auto& [hip, its_release] : history.release_of_hip)
    if (its_release == release.major_minor()) return hip;
  return std::to_string(release.part(0)) == version_in_name(library.name) ? release.major_minor() : "";
}

Version hip_version(const Node& library, const catalogue::HipHistory& history) {
  std::string text(version_in_name(library.name));
  // A wheel's copy has no version in its name, but the torch around it has, and the soname keeps the major one.
  const Node* torch = library.parent->parent == nullptr ? nullptr : library.parent->parent->child("version.py");
  if (!util::contains(text, ".") && torch != nullptr && !torch->facts().setting("hip").empty())
    text = torch->facts().setting("hip");
  if (std::string stated = version_by_wheel(library, history); !util::contains(text, ".") && !stated.empty())
    text = stated;
  if (text.empty() && library.facts().binary.linking) text = version_in_name(library.facts().binary.linking->soname);
  return Version(text.empty() || util::contains(text, ".") ? text : text + std::string(kAnyMinor));
}

Version rocr_version(const Node& hip, const catalogue::HipHistory& history) {
  Version newest = hip_version(hip, history);
  for (const auto& [name, sibling] : hip.parent->children) {
    if (newest.empty() || catalogue::library_stem(name) != "libhsa-runtime64" || !sibling->is_file()) continue;
    const auto later = history.rocr_release.upper_bound(Version(version_in_name(name)).part(1));
    if (later != history.rocr_release.begin()) newest = std::max(newest, std::prev(later)->second);
  }
  return newest;
}

std::string obstacle(const binary::Bundle& bundle, const binary::CodeObject& entry, Match match,
                     const gpu::Device& device, const HipRuntime& runtime, const catalogue::HipHistory& history) {
  if (runtime.library == nullptr) return "";
  const auto needs = [&](const Version& have, const Version& since, const std::string& what) {
    if (have.empty() || have >= since) return std::string();
    return fmt::format("{} needs ROCm {}, and the run time is {}", what, since.major_minor(),
                       release_name(have, history));
  };
  const bool compressed = bundle.container == binary::Container::compressed;
  std::vector<std::string> reasons;
  if (compressed && !history.compressed_bundle_since.contains(bundle.format_version))
    return fmt::format("no HIP reads a compressed bundle of version {}", bundle.format_version);
  if (compressed)
    reasons.push_back(needs(runtime.hip, history.compressed_bundle_since.at(bundle.format_version),
                            fmt::format("a compressed bundle of version {}", bundle.format_version)));
  if (match == Match::generic)
    reasons.push_back(needs(runtime.hip, std::max(history.generic_since, device.processor->generic_since),
                            fmt::format("{} code on {}", entry.target, device.processor->name)));
  if (match == Match::spirv)
    reasons.push_back(needs(runtime.hip, compressed ? history.compressed_spirv_since : history.spirv_since,
                            compressed ? "SPIR-V in a compressed bundle" : "SPIR-V"));
  if (history.code_object_since.contains(entry.version))
    reasons.push_back(needs(runtime.rocr, history.code_object_since.at(entry.version),
                            fmt::format("code object version {}", entry.version)));
  std::erase(reasons, "");
  return reasons.empty() ? "" : reasons[0];
}

Match match_entry(const binary::CodeObject& entry, const gpu::Device& device, const HipRuntime& runtime,
                  const catalogue::HipHistory& history) {
  // Most entries are for other processors, and this is asked for every entry, device and mode.
  const bool may_match = entry.target.starts_with(device.target.processor) || entry.target == gpu::kSpirv ||
                         util::contains(entry.target, "-generic") || runtime.loads_related_code;
  std::optional<gpu::Target> code = may_match ? gpu::Target::parse(entry.target) : std::nullopt;
  if (!code) return Match::none;
  if (runtime.loads_related_code && std::ranges::count(history.related_code_targets, code->processor) > 0 &&
      std::ranges::count(device.processor->runs_code_for, code->processor) > 0)
    code->processor = device.target.processor;
  return gpu::match(*code, device);
}

}  // namespace

std::string release_name(const Version& hip, const catalogue::HipHistory& history) {
  return history.release_of(util::replace_all(hip.major_minor(), kAnyMinor, ""));
}

std::string release_of(const rootfs::Torch& torch, const catalogue::HipHistory& history) {
  return torch.rocm.empty() ? release_name(Version(torch.hip), history) : Version(torch.rocm).major_minor();
}

bool is_exact(const Version& hip) { return !hip.empty() && !hip.major_minor().ends_with(kAnyMinor); }

std::vector<HipRuntime> find_hip_runtimes(const inventory::Inventory& inventory, const catalogue::HipHistory& history) {
  std::vector<HipRuntime> runtimes;
  for (const Node* file : inventory.notable()) {
    if (catalogue::library_stem(file->name) != "libamdhip64" || !util::contains(file->name, ".so")) continue;
    const inventory::Package* owner = file->owner();
    runtimes.push_back({.library = file,
                        .hip = hip_version(*file, history),
                        .rocr = rocr_version(*file, history),
                        .loads_related_code = owner != nullptr && owner->id.name == history.related_code_package &&
                                              Version(owner->upstream_version()) >= history.related_code_since});
  }
  return runtimes;
}

const HipRuntime* runtime_in(const Run* run, const std::vector<HipRuntime>& runtimes) {
  if (run == nullptr) return nullptr;
  for (const rootfs::Object& object : run->process.objects)
    for (const HipRuntime& runtime : runtimes)
      if (runtime.library->stored == object.file->stored) return &runtime;
  return nullptr;
}

HipRuntime runtime_for(const Node& file, const GpuStack& stack, const std::vector<HipRuntime>& runtimes) {
  if (runtimes.size() < 2) return runtimes.empty() ? HipRuntime() : runtimes[0];
  if (const HipRuntime* loaded = runtime_in(stack.run_of(file), runtimes)) return *loaded;
  const std::string path = file.path();
  return std::ranges::max(runtimes, {}, [&](const HipRuntime& runtime) {
    const std::string other = runtime.library->path();
    return std::pair(std::count(path.begin(), std::ranges::mismatch(path, other).in1, '/'), runtime.hip);
  });
}

Selection select_code(const binary::Bundle& bundle, const gpu::Device& device, const HipRuntime& runtime,
                      const catalogue::HipHistory& history) {
  Selection best;
  for (const binary::CodeObject& entry : bundle.entries) {
    const Match match = match_entry(entry, device, runtime, history);
    if (match <= best.match) continue;
    if (std::string reason = obstacle(bundle, entry, match, device, runtime, history); reason.empty()) {
      best = {match, &entry};
    } else if (best.match == Match::none) {
      best.obstacle = std::move(reason);
    }
  }
  return best;
}

}  // namespace gfxstack::check
