#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/util/names.hpp"
#include "base/util/some_of.hpp"
#include "base/util/text.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

// Which of the installed packages pulled torch in is not recorded, but only these can have.
std::vector<std::string> dependants(const rootfs::Environment& environment) {
  std::vector<const inventory::Package*> requiring_torch;
  std::set<std::string> required;
  for (const inventory::Package* package : environment.distributions) {
    bool requires_torch = false;
    for (const std::string& text : package->requirements()) {
      const auto requirement = python::Requirement::parse(text);
      if (!requirement.surely_applies(environment.version)) continue;
      required.insert(requirement.name);
      requires_torch = requires_torch || requirement.name == "torch";
    }
    if (requires_torch) requiring_torch.push_back(package);
  }
  std::vector<std::string> names;
  for (const inventory::Package* package : requiring_torch)
    if (!required.contains(util::normal_name(package->id.name))) names.push_back(package->id.name);
  return names;
}

void check_cuda_torch(const Subject& subject, Findings& findings) {
  for (const Row& row : subject.code.rows()) {
    if (row.wrong_torch == nullptr) continue;
    const rootfs::Torch& torch = *row.wrong_torch->torch;
    std::string message = fmt::format("torch {} in {} is a {} build, which cannot use an AMD GPU", torch.version,
                                      torch.folder->parent->path(), torch.cuda.empty() ? "CPU" : "CUDA " + torch.cuda);
    if (const std::vector<std::string> names = dependants(*row.wrong_torch); !names.empty())
      message += fmt::format("; {} require{} torch", util::some_of(names, 3), names.size() == 1 ? "s" : "");
    Finding& finding = findings.add(row.counts() ? Severity::error : Severity::warning, message, {torch.version_file});
    finding.gpus = gpu::target_ids(subject.asked_gpus);
    finding.package = "torch";
  }
}

}  // namespace

extern const Rule cuda_torch{
    .id = "cuda-torch",
    .summary = "torch is a CUDA or CPU build, in an artifact for AMD GPUs",
    .why =
        "PyPI has only the CUDA build of torch, and pip or uv picks it as soon as its version is a better match. That "
        "can happen from one day to the next, with no change to the Dockerfile.",
    .remedy = "install torch from a ROCm index, and give every later install a constraint with its +rocm version",
    .bad = "gpu gfx942\n/app code=gfx942\ntorch /site 2.9.1+cu128 cuda=12.8",
    .good = "gpu gfx942\n/app code=gfx942\ntorch /site 2.9.1+rocm6.4 hip=6.4",
    .check = check_cuda_torch,
};

}  // namespace gfxstack::check
