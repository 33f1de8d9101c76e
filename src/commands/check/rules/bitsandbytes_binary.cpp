#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/check/bitsandbytes.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

void check_bitsandbytes_binary(const Subject& subject, Findings& findings) {
  for (const rootfs::Environment& environment : subject.system.environments) {
    const std::optional<Bitsandbytes> choice = choose_bitsandbytes(environment, subject.system.variables);
    if (!choice || choice->wanted.empty()) continue;
    const inventory::Package* package = environment.find_distribution("bitsandbytes");
    const std::string title = package != nullptr ? package->title() : "bitsandbytes";
    const inventory::Node* where = package != nullptr ? package->metadata : choice->folder;
    if (!subject.system.variables["BNB_CUDA_VERSION"].empty() && package != nullptr &&
        util::Version(package->id.version) < util::Version("0.50"))
      findings.add(Severity::error, title + " refuses to load on ROCm while BNB_CUDA_VERSION is set", {where}).help =
          "unset it";
    if (choice->chosen != nullptr) continue;
    std::vector<std::string> builds;
    for (const inventory::Node* build : choice->builds) builds.emplace_back(build->name);
    findings
        .add(Severity::error,
             fmt::format("with torch's HIP {}, {} looks for {}, but has {}", environment.torch->hip, title,
                         choice->wanted,
                         builds.empty() ? "no build for ROCm" : "only " + util::join_words(builds, "and")),
             {where})
        .subjects = {choice->wanted};
  }
}

}  // namespace

extern const Rule bitsandbytes_binary{
    .id = "bitsandbytes-binary",
    .summary = "bitsandbytes has no library for torch's HIP version",
    .why =
        "bitsandbytes derives its library's file name from torch.version.hip, and before 0.50 it turns HIP 7.12 into "
        "rocm82. Without that library the import still succeeds, and the first quantised layer fails.",
    .remedy = "install a release that has a build for this ROCm, or build it in the image",
    .bad =
        "torch /site 2.10.0 hip=7.12\npip /site bitsandbytes 0.50.0\n/site/bitsandbytes/libbitsandbytes_rocm64.so "
        "code=gfx942",
    .good =
        "torch /site 2.10.0 hip=7.12\npip /site bitsandbytes 0.50.0\n/site/bitsandbytes/libbitsandbytes_rocm72.so "
        "code=gfx942",
    .check = check_bitsandbytes_binary,
};

}  // namespace gfxstack::check
