#include <algorithm>
#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"
#include "commands/lint/torch_sources.hpp"

namespace gfxstack::lint {
namespace {

bool lacks_device(const Subject& subject, const PythonCall& call) {
  const NamedPackage* torch = call.find("torch");
  if (torch == nullptr || call.index.empty() || call.has_unseen || !torch->extras.empty()) return false;
  const auto is_used = [&](const catalogue::TorchIndex& index) {
    return index.layout == "multi-arch" &&
           util::base_name(index.url) == util::base_name(dockerfile::path_in("/", call.index[0].text));
  };
  return std::ranges::any_of(subject.knowledge.torch_indexes, is_used);
}

void check_companions(const Subject& subject, Findings& findings) {
  if (!subject.is_for_rocm) return;
  const bool has_device =
      std::ranges::any_of(subject.python, [](const PythonCall& call) { return mentions(*call.command, "device-"); });
  Environment environment(subject);
  for (const PythonCall& call : subject.python) {
    if (call.installs() && !has_device && lacks_device(subject, call))
      findings.add(Severity::warning, "torch from this index has no GPU code without a device extra",
                   call.find("torch")->span, "ask for \"torch[device-gfx942]\", with an extra for each of your GPUs");
    const bool is_general = source_of(call) >= Source::general && !call.command->is_conditional;
    for (const NamedPackage& wanted : call.wanted) {
      if (!call.installs() || !is_general || is_held(wanted, call)) continue;
      // jax[cuda12] stands for the packages jax-cuda12-*.
      const std::string with_extra = wanted.extras.empty() ? wanted.name : wanted.name + "-" + wanted.extras.substr(1);
      std::string way = subject.knowledge.torch_family.way_to_rocm_build(wanted.name);
      if (way.empty()) way = subject.knowledge.torch_family.way_to_rocm_build(with_extra);
      const bool is_there = environment.has(wanted.name) || util::contains(subject.base_name, wanted.name);
      if (!way.empty() && !(is_there && environment.satisfies(wanted, call)))
        findings.add(Severity::warning, "PyPI's " + wanted.name + shown(wanted.extras) + " is for CUDA", wanted.span,
                     way);
      const bool is_companion = subject.knowledge.torch_family.is_companion(wanted.name);
      if (is_companion && call.find("torch") == nullptr && environment.has("torch") &&
          !environment.satisfies(wanted, call))
        findings.add(Severity::warning, wanted.name + " comes from PyPI, and so is not built for the ROCm torch",
                     wanted.span);
    }
    environment.apply(call);
  }
}

}  // namespace

extern const Rule companion_source{
    .id = "companion-source",
    .summary = "a package built against torch, such as torchvision or vLLM, comes from a source that is not for ROCm",
    .why =
        "Packages such as torchvision are compiled against one build of torch, and fail to import with any other. "
        "AMD's multi-arch torch has no kernels until a device extra asks for them.",
    .remedy = "install it in the same command as torch, from the same index, or build it from source",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN pip install torch --index-url https://download.pytorch.org/whl/rocm7.2\n"
        "RUN pip install torchvision\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN pip install torch torchvision --index-url https://download.pytorch.org/whl/rocm7.2\n",
    .check = check_companions,
};

}  // namespace gfxstack::lint
