#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

// What pytorch.org's ROCm torch depends on has had two names, and neither is the general index's.
constexpr const char* kTritonOfTorch = "the Triton that ROCm torch brings";

bool brings_triton(const PythonCall& call) {
  return call.find("torch") != nullptr && !call.options.has({"--no-deps"}) && !call.index.empty() &&
         util::contains(call.index[0].text, "pytorch.org") && is_rocm_source(call.index[0].text);
}

void check_group(const Subject& subject, const std::vector<std::string>& group, Findings& findings) {
  std::string present;
  for (const PythonCall& call : subject.python) {
    if (call.verb == "uninstall" && call.has_unseen) present.clear();
    for (const NamedPackage& wanted : call.wanted) {
      if (!util::has(group, wanted.name)) continue;
      if (call.verb == "uninstall" &&
          (wanted.name == present || (present == kTritonOfTorch && wanted.name != "triton")))
        present.clear();
      if (!call.installs() || call.command->is_conditional) continue;
      if (!present.empty() && present != wanted.name && (present != kTritonOfTorch || wanted.name == "triton"))
        findings.add(Severity::warning, wanted.name + " overwrites the files of " + present, wanted.span);
      present = wanted.name;
    }
    if (call.installs() && present.empty() && util::has(group, "triton") && brings_triton(call))
      present = kTritonOfTorch;
  }
}

void check_overlapping_packages(const Subject& subject, Findings& findings) {
  check_group(subject, subject.knowledge.torch_family.tritons(), findings);
  for (const std::vector<std::string>& group : subject.knowledge.facts.overlapping)
    check_group(subject, group, findings);
}

}  // namespace

extern const Rule overlapping_packages{
    .id = "overlapping-packages",
    .summary = "two Python packages that install into the same folder are both installed",
    .why =
        "pip does not see that they collide. The folder ends as a mix of both, and removing either breaks the other.",
    .remedy = "install only one of them, or uninstall the first before installing the second",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN pip install onnxruntime onnxruntime-migraphx\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN pip install onnxruntime-migraphx\n",
    .check = check_overlapping_packages,
};

}  // namespace gfxstack::lint
