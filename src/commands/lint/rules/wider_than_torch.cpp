#include <fmt/core.h>

#include <set>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"
#include "domain/gpu/target_text.hpp"

namespace gfxstack::lint {
namespace {

// Returns the processors that the build is given, or none if they are not known.
std::set<std::string> processors_of(const Compilation& build, const Subject& subject) {
  const bool has_own_variable = build.project != nullptr && !build.project->variable.empty();
  const std::string list =
      subject.trace.variable(*build.command, has_own_variable ? build.project->variable : "PYTORCH_ROCM_ARCH")
          .value_or("");
  std::set<std::string> processors;
  for (const std::string_view target : util::split(is_known(list) ? std::string_view(list) : "", ";, "))
    if (target.starts_with("gfx")) processors.emplace(gpu::processor_of(target));
  return processors;
}

void check_wider_than_torch(const Subject& subject, Findings& findings) {
  const Compilation* torch = nullptr;
  std::set<std::string> of_torch;
  for (const Compilation& build : subject.builds) {
    if (build.tool != Compilation::Tool::python) continue;
    const std::set<std::string> processors = processors_of(build, subject);
    if (build.project != nullptr && build.project->name == "pytorch") {
      torch = &build;
      of_torch = processors;
    }
    std::vector<std::string> more;
    for (const std::string& processor : processors)
      if (!of_torch.empty() && !of_torch.contains(processor)) more.push_back(shown(processor));
    if (!more.empty())
      findings.add(Severity::warning,
                   fmt::format("this is built for {}, but the torch of {} is not", util::join_words(more, "and"),
                               subject.place_of(torch->span)),
                   build.span);
  }
}

}  // namespace

extern const Rule wider_than_torch{
    .id = "wider-than-torch",
    .summary = "an extension is built for a GPU that torch was not built for",
    .why = "The image appears to support that GPU, but every torch kernel fails on it.",
    .remedy = "build torch and its extensions for the same list of GPUs",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN PYTORCH_ROCM_ARCH=gfx942 pip install /src/pytorch\n"
        "RUN PYTORCH_ROCM_ARCH=gfx90a pip install /src/vllm\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "ARG PYTORCH_ROCM_ARCH=gfx942\n"
        "RUN pip install /src/pytorch\n"
        "RUN pip install /src/vllm\n",
    .check = check_wider_than_torch,
};

}  // namespace gfxstack::lint
