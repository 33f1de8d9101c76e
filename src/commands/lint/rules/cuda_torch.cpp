#include <algorithm>
#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"
#include "commands/lint/torch_sources.hpp"

namespace gfxstack::lint {
namespace {

std::string index_advice(const Subject& subject) {
  const std::string release = subject.rocm_of_base();
  const auto& indexes = subject.knowledge.torch_indexes;
  const auto found = std::ranges::find(indexes, release, &catalogue::TorchIndex::rocm);
  return indexes.empty() ? "--index-url" : "--index-url " + (found != indexes.end() ? *found : indexes[0]).url;
}

std::optional<Fault> judge_named(const Subject& subject, const PythonCall& call, const Environment& environment) {
  const NamedPackage& torch = *call.find("torch");
  const Source source = source_of(call);
  if (source < Source::mixed || is_held(torch, call) || environment.satisfies(torch, call)) return std::nullopt;
  const std::string help = "install it with " + index_advice(subject) + ", or pin a +rocm version";
  if (source == Source::mixed)
    return Fault{torch.specifier.starts_with("==") ? Severity::warning : Severity::error, torch.span,
                 torch.specifier.starts_with("==")
                     ? "torch is PyPI's CUDA build whenever the ROCm source lacks this version"
                     : "torch is PyPI's CUDA build whenever that is newer than the ROCm source's",
                 help};
  if (environment.has("torch"))
    return Fault{Severity::error, torch.span, "this can replace the ROCm torch with a CUDA build",
                 "leave torch out, or " + help};
  return Fault{
      Severity::error, torch.span,
      source == Source::cuda ? "torch comes from a CUDA index" : "torch comes from PyPI, whose build is for CUDA",
      help};
}

std::optional<Fault> judge_dependants(const Subject& subject, const PythonCall& call, const Environment& environment) {
  const bool replaces = call.reinstalls() || (call.is_uv && call.upgrades());
  if (source_of(call) < Source::mixed || call.has_constraints || (!replaces && call.has_unseen)) return std::nullopt;
  const bool is_hidden = environment.hides_torch(call);
  if (!replaces && !is_hidden && environment.may_have("torch", call)) return std::nullopt;
  for (const NamedPackage& wanted : call.wanted) {
    if (!environment.brings_torch(wanted, call) || util::contains(wanted.specifier, "+")) continue;
    if (is_hidden)
      return Fault{Severity::error, wanted.span,
                   "pip does not see the ROCm torch in that folder, so " + wanted.name + " brings PyPI's CUDA build",
                   "name the folder's site-packages in PYTHONPATH, or install everything in one command"};
    if (environment.has("torch"))
      return Fault{
          Severity::error, wanted.span,
          "this also reinstalls what " + wanted.name + " needs, and so replaces the ROCm torch with a CUDA build",
          "add --no-deps, or a constraints file with torch's +rocm version"};
    return Fault{Severity::error, wanted.span, wanted.name + " brings torch, as PyPI's CUDA build",
                 "install torch first, with " + index_advice(subject)};
  }
  return std::nullopt;
}

void check_torch(const Subject& subject, Findings& findings) {
  if (!subject.is_for_rocm) return;
  Environment environment(subject);
  for (const PythonCall& call : subject.python) {
    std::optional<Fault> fault;
    if (call.installs())
      fault = (call.find("torch") != nullptr ? judge_named : judge_dependants)(subject, call, environment);
    if (call.verb == "project-sync" && environment.has("torch") && source_of(call) >= Source::general &&
        !mentions(*call.command, "rocm") && !mentions(*call.command, "--no-install-package"))
      fault = {Severity::error, call.command->span,
               "uv sync installs the torch of its lock, not the ROCm one that is there",
               "add --inexact --no-install-package torch, or give the project a ROCm index"};
    if (const Command* script = environment.script_before(call); fault && script != nullptr &&
                                                                 !environment.has("torch") && !call.reinstalls() &&
                                                                 !call.upgrades() && source_of(call) != Source::cuda) {
      fault->severity = Severity::warning;
      fault->message += ", unless the script on " + subject.place_of(script->span) + " installs the ROCm build";
    }
    // A branch that may be meant for another kind of GPU.
    if (fault && !(call.command->is_conditional && source_of(call) != Source::mixed)) fault->add_to(findings);
    environment.apply(call);
  }
}

}  // namespace

extern const Rule cuda_torch{
    .id = "cuda-torch",
    .summary = "torch can come from PyPI, whose build is for CUDA",
    .why =
        "pip takes the newest torch from all its indexes, and replaces an installed one when told to upgrade or "
        "reinstall. The build passes, and the image sees no GPU.",
    .remedy = "install torch from a ROCm index with --index-url, and constrain later installs to its +rocm version",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN pip install torch --extra-index-url https://download.pytorch.org/whl/rocm7.2\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN pip install torch --index-url https://download.pytorch.org/whl/rocm7.2\n",
    .check = check_torch,
};

}  // namespace gfxstack::lint
