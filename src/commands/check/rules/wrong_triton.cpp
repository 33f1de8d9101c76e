#include <fmt/core.h>

#include "base/util/names.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/triton.hpp"
#include "domain/python/requirement.hpp"

namespace gfxstack::check {
namespace {

using inventory::Package;

void check_pin(const Package& triton, const rootfs::Environment& environment, const python::TorchFamily& family,
               Findings& findings) {
  if (environment.torch->package == nullptr) return;
  for (const std::string& text : environment.torch->package->requirements()) {
    const auto pin = python::Requirement::parse(text);
    if (!family.is_triton(pin.name) || !pin.surely_applies(environment.version)) continue;
    const bool same_name = pin.name == util::normal_name(triton.id.name);
    if (same_name && pin.allows(triton.id.version)) continue;
    // Vendors build Triton themselves, under its plain name or with a commit in its version.
    const python::Requirement release = pin.without_local();
    const bool own_build = !python::local_version(triton.id.version).empty() && release.allows(triton.id.version);
    findings
        .add(own_build ? Severity::note : Severity::error,
             fmt::format("torch {} requires {}, but {} is installed", environment.torch->version, pin.text(),
                         triton.title()),
             {triton.metadata})
        .help =
        fmt::format("uninstall {} and install {}, from the index that torch came from", triton.id.name, pin.text());
  }
}

void check_wrong_triton(const Subject& subject, Findings& findings) {
  for (const rootfs::Environment& environment : subject.system.environments) {
    const std::vector<const Package*> tritons = tritons_of(environment, subject.knowledge.torch_family);
    if (tritons.size() != 1 || !subject.is_for_rocm(environment)) continue;
    const inventory::Node* module = environment.find_module("triton");
    const auto has = [&](std::string_view path) { return subject.inventory.tree().find(path, module) != nullptr; };
    // Before 3.0 there were no back-end folders, and the ROCm builds had their parts elsewhere.
    if (module != nullptr && !has("backends/amd") && !has("third_party/rocm") && !has("third_party/hip") &&
        (has("backends") || util::normal_name(tritons[0]->id.name) == "triton")) {
      findings
          .add(Severity::error,
               fmt::format("{} has no back end for AMD GPUs in {}", tritons[0]->title(), module->path()),
               {tritons[0]->metadata})
          .subjects = {"back end"};
    } else if (environment.torch) {
      check_pin(*tritons[0], environment, subject.knowledge.torch_family, findings);
    }
  }
}

}  // namespace

extern const Rule wrong_triton{
    .id = "wrong-triton",
    .summary = "Triton has no AMD back end, or is not the one that torch requires",
    .why =
        "torch.compile calls into Triton's internals, which change with each release. The name `triton` is right for "
        "some ROCm builds and wrong for others; only torch's own metadata says which.",
    .remedy = "install the Triton that torch requires, from the index that torch came from",
    .bad = "torch /site 2.9.1 hip=6.4 pytorch-triton-rocm==3.5.1\npip /site triton 3.6.0",
    .good = "torch /site 2.9.1 hip=6.4 pytorch-triton-rocm==3.5.1\npip /site pytorch-triton-rocm 3.5.1",
    .check = check_wrong_triton,
};

}  // namespace gfxstack::check
