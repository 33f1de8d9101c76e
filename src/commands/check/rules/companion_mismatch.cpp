#include <fmt/core.h>

#include <set>

#include "base/util/names.hpp"
#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/load_problems.hpp"

namespace gfxstack::check {
namespace {

using inventory::Package;

bool is_companion(const Package& package, const Subject& subject) {
  return subject.knowledge.torch_family.is_companion(util::normal_name(package.id.name));
}

void check_builds(const Subject& subject, Findings& findings, std::set<const Package*>& reported) {
  const catalogue::Loading& loading = subject.knowledge.loading;
  std::map<const Package*, LoadProblem> by_package;
  for (const Run& run : subject.stack.runs()) {
    if (!is_cuda_extension(run, loading)) continue;
    // torchcodec has one library per FFmpeg, each optional, but they are all for CUDA or none is.
    const Package* owner = run.root->owner();
    const bool matters = owner != nullptr && is_companion(*owner, subject);
    // A package for several makers' GPUs has a plug-in for each, and does not load the one for CUDA here.
    by_package[owner].add_as(matters || run.role.is_needed() ? Severity::error : Severity::note, run, *run.root);
  }
  for (const auto& [package, problem] : by_package) {
    std::vector<std::string> libraries = rootfs::linking_of(problem.files[0])->needed;
    std::erase_if(libraries, [&](const std::string& name) { return !loading.cuda.has(name); });
    findings
        .add(problem.severity,
             fmt::format("{} was built for CUDA, but torch is for ROCm: {} {}",
                         package != nullptr ? package->title() : "an extension", problem.who(subject, "need"),
                         util::some_of(libraries, 2)),
             problem.files)
        .subjects = {"CUDA"};
    reported.insert(package);
  }
}

// Returns why the package does not go with this torch, or an empty string if it does.
std::string mismatch(const Package& package, const rootfs::Environment& environment, const Subject& subject) {
  const rootfs::Torch& torch = *environment.torch;
  const std::string& version =
      torch.package != nullptr && !util::contains(torch.version, "+") ? torch.package->id.version : torch.version;
  for (const std::string& text : package.requirements()) {
    const auto requirement = python::Requirement::parse(text);
    if (requirement.name == "torch" && requirement.surely_applies(environment.version) &&
        !requirement.allows(version) && !(torch.package != nullptr && requirement.allows(torch.package->id.version)))
      return fmt::format("requires {}, but torch is {}", requirement.text(), version);
  }
  const std::string_view build = python::local_version(package.id.version);
  return is_companion(package, subject) && build.starts_with("cu") ? "was built for CUDA, but torch is for ROCm" : "";
}

void check_companion_mismatch(const Subject& subject, Findings& findings) {
  std::set<const Package*> reported;
  check_builds(subject, findings, reported);
  for (const rootfs::Environment& environment : subject.system.environments) {
    if (!environment.has_rocm_torch()) continue;
    for (const Package* package : environment.distributions) {
      const bool is_imported = environment.find_distribution(util::normal_name(package->id.name)) == package;
      const std::string reason = is_imported ? mismatch(*package, environment, subject) : "";
      if (reason.empty() || !reported.insert(package).second) continue;
      // Vendors install others against their pins on purpose; for those, undefined-symbol tells whether it matters.
      findings
          .add(is_companion(*package, subject) ? Severity::error : Severity::note, package->title() + " " + reason,
               {package->metadata})
          .package = package->id.name;
    }
  }
}

}  // namespace

extern const Rule companion_mismatch{
    .id = "companion-mismatch",
    .summary = "torchvision, torchaudio or an extension was built for CUDA or for another torch",
    .why =
        "The package's compiled library does not load. Often that shows only later, as \"operator torchvision::nms "
        "does not exist\".",
    .remedy =
        "install torch, torchvision and torchaudio in one command from one ROCm index, and build other extensions in "
        "the image",
    .bad = "torch /site 2.9.1+rocm6.4 hip=6.4\npip /site torchvision 0.23.0 torch==2.8.0",
    .good = "torch /site 2.9.1+rocm6.4 hip=6.4\npip /site torchvision 0.24.1+rocm6.4 torch==2.9.1",
    .check = check_companion_mismatch,
};

}  // namespace gfxstack::check
