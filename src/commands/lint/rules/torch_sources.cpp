// Where torch and its companions come from.

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

enum class Source { rocm, unsure, mixed, general, cuda };

Source source_of(const PythonCall& call) {
  const std::string index = call.index.empty() ? "" : call.index[0].text;
  const auto any_other = [&](auto test) { return std::ranges::any_of(call.other_sources, test, &Argument::text); };
  if (is_rocm_source(index)) return Source::rocm;
  if (util::contains(index, "/cu1")) return Source::cuda;
  const bool is_general = index.empty() || util::contains(index, "pypi");
  if (!is_general || call.options.has({"--no-index"})) return Source::unsure;
  if (!any_other(is_rocm_source)) {
    const auto may_have_torch = [](const std::string& url) { return !util::contains(url, "/cu1"); };
    return any_other(may_have_torch) ? Source::unsure : Source::general;
  }
  // uv takes a package from the first index that has it, and the general one comes last.
  return call.is_uv && !util::contains(call.options.value({"--index-strategy"}), "best") ? Source::rocm : Source::mixed;
}

bool is_held(const NamedPackage& wanted, const PythonCall& call) {
  return !wanted.is_from_index() || util::contains(wanted.specifier, "+") || !is_known(wanted.specifier) ||
         call.has_constraints;
}

// What is installed, as the calls of pip go by.
class Environment {
 public:
  explicit Environment(const Subject& subject)
      : subject_(subject), has_(subject.base.has.begin(), subject.base.has.end()) {
    if (const std::size_t at = subject.base_name.find("pytorch_release_"); at != std::string::npos)
      torch_of_base_ = util::Version(subject.base_name.substr(at + std::string_view("pytorch_release_").size()));
    if (!subject.trace.base.is_bare && has_.empty()) unseen_from_ = 0;
    for (const Command& command : subject.trace.commands)
      if (is_one_of(command.program, {"conda", "mamba", "micromamba", "poetry", "bash", "sh"}) ||
          command.program.ends_with(".sh") || mentions(command, "setup.py") || mentions(command, "python3-torch"))
        unseen_from_ = std::min(unseen_from_, command.step);
    for (std::size_t step = 0; step < subject.trace.steps.size(); ++step)
      if (!subject.trace.steps[step].sources.empty()) unseen_from_ = std::min(unseen_from_, step);
  }

  bool has(const std::string& name) const { return has_.contains(name); }
  bool may_have(const std::string& name, const PythonCall& call) const {
    return has(name) || call.command->step >= unseen_from_;
  }

  // Whether pip would leave what is there.
  bool satisfies(const NamedPackage& wanted, const PythonCall& call) const {
    const bool is_exact = wanted.specifier.starts_with("==");
    if (call.reinstalls() || (call.upgrades() && !is_exact) || !may_have(wanted.name, call)) return false;
    return !is_exact || wanted.name != "torch" || torch_of_base_.empty() ||
           util::Version(wanted.specifier.substr(2)).major_minor() == torch_of_base_.major_minor();
  }

  void apply(const PythonCall& call) {
    if (call.installs() && call.has_unseen) unseen_from_ = std::min(unseen_from_, call.command->step);
    for (const NamedPackage& wanted : call.wanted) {
      if (call.verb == "uninstall") has_.erase(wanted.name);
      if (call.installs()) has_.insert(wanted.name);
      if (wanted.name == "torch" && !satisfies(wanted, call)) torch_of_base_ = {};
      if (call.installs() && brings_torch(wanted, call)) has_.insert("torch");
    }
  }

  bool brings_torch(const NamedPackage& wanted, const PythonCall& call) const {
    return !call.options.has({"--no-deps"}) && wanted.is_from_index() &&
           util::matches_any(subject_.knowledge.stacks.brings_torch, wanted.name);
  }

 private:
  const Subject& subject_;
  std::set<std::string> has_;
  util::Version torch_of_base_;
  std::size_t unseen_from_ = std::string::npos;
};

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
                     ? "torch is the general index's CUDA build whenever the ROCm source lacks this version"
                     : "torch is the general index's CUDA build whenever that is newer than the ROCm source's",
                 help};
  if (environment.has("torch"))
    return Fault{Severity::error, torch.span, "this can replace the ROCm torch with a CUDA build",
                 "leave torch out, or " + help};
  return Fault{Severity::error, torch.span,
               source == Source::cuda ? "torch comes from a CUDA index"
                                      : "torch comes from the general index, whose build is for CUDA",
               help};
}

std::optional<Fault> judge_dependants(const Subject& subject, const PythonCall& call, const Environment& environment) {
  const bool replaces = call.reinstalls() || (call.is_uv && call.upgrades());
  if (source_of(call) < Source::mixed || call.has_constraints || (!replaces && call.has_unseen)) return std::nullopt;
  if (!replaces && environment.may_have("torch", call)) return std::nullopt;
  for (const NamedPackage& wanted : call.wanted) {
    if (!environment.brings_torch(wanted, call) || util::contains(wanted.specifier, "+")) continue;
    if (environment.has("torch"))
      return Fault{
          Severity::error, wanted.span,
          "this also reinstalls what " + wanted.name + " needs, and so replaces the ROCm torch with a CUDA build",
          "add --no-deps, or a constraints file with torch's +rocm version"};
    return Fault{Severity::error, wanted.span, wanted.name + " brings torch, as the general index's CUDA build",
                 "install torch first, with " + index_advice(subject)};
  }
  return std::nullopt;
}

void check_torch(const Subject& subject, Faults& faults) {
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
    // A branch that may be meant for another kind of GPU.
    if (fault && !(call.command->is_conditional && source_of(call) != Source::mixed)) faults.push_back(*fault);
    environment.apply(call);
  }
}

bool lacks_device(const Subject& subject, const PythonCall& call) {
  const NamedPackage* torch = call.find("torch");
  if (torch == nullptr || call.index.empty() || call.has_unseen || !torch->extras.empty()) return false;
  const auto is_used = [&](const catalogue::TorchIndex& index) {
    return index.layout == "multi-arch" &&
           util::base_name(index.url) == util::base_name(dockerfile::path_in("/", call.index[0].text));
  };
  return std::ranges::any_of(subject.knowledge.torch_indexes, is_used);
}

void check_companions(const Subject& subject, Faults& faults) {
  if (!subject.is_for_rocm) return;
  const bool has_device =
      std::ranges::any_of(subject.python, [](const PythonCall& call) { return mentions(*call.command, "device-"); });
  Environment environment(subject);
  for (const PythonCall& call : subject.python) {
    if (call.installs() && !has_device && lacks_device(subject, call))
      faults.push_back({Severity::warning, call.find("torch")->span,
                        "torch from this index has no GPU code without a device extra",
                        "ask for \"torch[device-gfx942]\", with an extra for each of your GPUs"});
    const bool is_general = source_of(call) >= Source::general && !call.command->is_conditional;
    for (const NamedPackage& wanted : call.wanted) {
      if (!call.installs() || !is_general || is_held(wanted, call)) continue;
      if (wanted.name == "onnxruntime-gpu")
        faults.push_back(
            {Severity::warning, wanted.span, "onnxruntime-gpu is for CUDA", "install AMD's onnxruntime-migraphx"});
      const bool is_companion = subject.knowledge.torch_family.is_companion(wanted.name);
      if (is_companion && call.find("torch") == nullptr && environment.has("torch") &&
          !environment.satisfies(wanted, call))
        faults.push_back({Severity::warning, wanted.span,
                          wanted.name + " comes from the general index, and so is not built for the ROCm torch"});
    }
    environment.apply(call);
  }
}

}  // namespace

extern const Rule cuda_torch{
    .entry = {.id = "cuda-torch",
              .summary = "torch can come from the general index, whose build is for CUDA",
              .why = "pip takes the newest torch of all its indexes, and replaces one that is there when told to "
                     "upgrade or reinstall. The build passes, and the image sees no GPU.",
              .remedy =
                  "install torch from a ROCm index with --index-url, and constrain later installs to its +rocm version",
              .bad_recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                            "RUN pip install torch --extra-index-url https://download.pytorch.org/whl/rocm7.2\n",
              .good_recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                             "RUN pip install torch --index-url https://download.pytorch.org/whl/rocm7.2\n"},
    .check = check_torch,
};

extern const Rule companion_source{
    .entry = {.id = "companion-source",
              .summary = "a companion of torch, or ONNX Runtime, comes from a source that is not for ROCm",
              .why = "torchvision and its like are compiled against one build of torch, and fail to import beside "
                     "another. AMD's multi-arch torch has no kernels until a device extra asks for them.",
              .remedy = "install it in the same command as torch, from the same index, or build it from source",
              .bad_recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                            "RUN pip install torch --index-url https://download.pytorch.org/whl/rocm7.2\n"
                            "RUN pip install torchvision\n",
              .good_recipe =
                  "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                  "RUN pip install torch torchvision --index-url https://download.pytorch.org/whl/rocm7.2\n"},
    .check = check_companions,
};

}  // namespace gfxstack::lint
