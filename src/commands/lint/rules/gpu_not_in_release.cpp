#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/lint/rocm_mentions.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

// Where ROCm or torch comes from, and the processors that its libraries have code for.
struct Supply {
  std::string what;
  Span span;
  util::Version rocm;
  std::vector<std::string> processors;
  bool is_for_one_family = false;
};

std::optional<Supply> system_supply(const Subject& subject) {
  Mention source{subject.rocm_of_base(), "the base", subject.trace.image.span};
  for (const Mention& mention : rocm_mentions(subject))
    if (mention.is_system) source = mention;
  const catalogue::Release* release = util::find_named(subject.knowledge.releases, source.release);
  if (release == nullptr) return std::nullopt;
  return Supply{fmt::format("ROCm {} of {}", source.release, source.what), source.span, util::Version(source.release),
                release->gpus};
}

// An address can serve several releases, of which the recipe may get any.
std::optional<Supply> index_supply(const PythonCall& call, const Subject& subject) {
  if (!call.installs() || call.command->is_conditional || call.index.empty() || call.find("torch") == nullptr)
    return std::nullopt;
  const std::string& url = call.index[0].text;
  Supply supply{.what = "this index of torch", .span = call.index[0].span};
  for (const catalogue::TorchIndex& index : subject.knowledge.torch_indexes) {
    if (url != index.url && url != index.url + "/") continue;
    util::append(supply.processors, index.gpus);
    supply.rocm = std::max(supply.rocm, util::Version(index.rocm));
    supply.is_for_one_family = index.layout == "family";
  }
  return supply.processors.empty() ? std::nullopt : std::optional(supply);
}

void judge_supply(const Supply& supply, const Subject& subject, Findings& findings) {
  std::vector<std::string> lacking;
  util::Version needed;
  for (const gpu::Gpu& gpu : subject.gpus) {
    const gpu::Processor* processor = subject.knowledge.gpus.find(gpu.target.processor);
    if (util::has(supply.processors, processor->name)) continue;
    lacking.push_back(gpu.target.id());
    needed = std::max(needed, processor->known_since);
  }
  if (lacking.empty()) return;
  const bool is_too_old = supply.rocm < needed;
  findings
      .add(is_too_old || supply.is_for_one_family ? Severity::error : Severity::warning,
           fmt::format("{} has no libraries for {}", supply.what, util::join_words(lacking, "or")), supply.span,
           is_too_old ? fmt::format("use ROCm {} or later", needed.major_minor()) : "")
      .gpus = lacking;
}

void check_gpu_not_in_release(const Subject& subject, Findings& findings) {
  if (subject.gpus.empty()) return;
  bool brings_own_rocm = false;
  for (const PythonCall& call : subject.python) {
    const std::optional<Supply> supply = index_supply(call, subject);
    if (supply) judge_supply(*supply, subject, findings);
    brings_own_rocm = brings_own_rocm || (call.installs() && call.find("torch") != nullptr);
  }
  // A torch from an index runs on the ROCm of its own wheels.
  if (const std::optional<Supply> supply = brings_own_rocm ? std::nullopt : system_supply(subject))
    judge_supply(*supply, subject, findings);
}

}  // namespace

extern const Rule gpu_not_in_release{
    .id = "gpu-not-in-release",
    .summary = "the recipe's release of ROCm, or its index of torch, lacks a GPU that the image must serve",
    .why =
        "AMD's libraries and the builds of torch have code for a fixed list of GPUs, whatever the recipe compiles "
        "itself. It is an error if the release is older than the GPU, or if the index is that of another family.",
    .remedy = "use a release or an index that has the GPU; `gfxstack init --gpu LIST` and `gfxstack lock` choose one",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:6.2\n"
        "LABEL gfxstack.gpus=gfx1201\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "LABEL gfxstack.gpus=gfx1201\n",
    .check = check_gpu_not_in_release,
};

}  // namespace gfxstack::lint
