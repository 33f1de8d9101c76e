#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

bool is_too_old(const Compilation& build, const Subject& subject) {
  const catalogue::RecipeFacts::TritonReplacement& known = subject.knowledge.facts.replaces_triton;
  const util::Version torch = subject.torch_of_base();
  const std::string ref = build.source == nullptr ? "" : build.source->ref.text;
  if (!torch.empty() && torch < known.torch_since) return true;
  if (ref.starts_with('v')) return util::Version(ref.substr(1)) < known.since;
  // A commit tells no age, so only a recent base makes it likely.
  return !ref.empty() && is_pinned(ref) && (torch.empty() || !is_known(ref));
}

void check_replaced_triton(const Subject& subject, Findings& findings) {
  const catalogue::RecipeFacts::TritonReplacement& known = subject.knowledge.facts.replaces_triton;
  if (!subject.trace.is_shipped) return;
  for (const Compilation& build : subject.builds) {
    if (build.tool != Compilation::Tool::python || build.project == nullptr || build.project->name != known.project ||
        subject.trace.variable(*build.command, known.unless) ||
        subject.trace.variables.is_clouded(build.command->moment) || is_too_old(build, subject))
      continue;
    const auto sets_triton_later = [&](const PythonCall& call) {
      return call.command > build.command && mentions(*call.command, "triton");
    };
    if (std::ranges::any_of(subject.python, sets_triton_later)) continue;
    findings.add(Severity::warning,
                 fmt::format("building {} replaces the Triton that torch was built for", known.project), build.span,
                 fmt::format("set {}=1 for this command", known.unless));
    return;
  }
}

}  // namespace

extern const Rule replaced_triton{
    .id = "replaced-triton",
    .summary = "building aiter installs its own Triton over torch's",
    .why =
        "aiter's setup.py uninstalls every Triton and installs another version. torch.compile is tested only with the "
        "one that torch requires.",
    .remedy = "set AITER_USE_SYSTEM_TRITON=1 while it builds",
    .bad =
        "FROM rocm/pytorch:rocm7.2.4_ubuntu24.04_py3.12_pytorch_release_2.10.0\n"
        "COPY aiter /aiter\n"
        "RUN GPU_ARCHS=gfx942 pip install -e /aiter\n",
    .good =
        "FROM rocm/pytorch:rocm7.2.4_ubuntu24.04_py3.12_pytorch_release_2.10.0\n"
        "COPY aiter /aiter\n"
        "RUN GPU_ARCHS=gfx942 AITER_USE_SYSTEM_TRITON=1 pip install -e /aiter\n",
    .check = check_replaced_triton,
};

}  // namespace gfxstack::lint
