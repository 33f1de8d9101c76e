#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

using Tool = Compilation::Tool;

bool is_off(std::string_view value) { return is_one_of(util::lower(value), {"", "0", "off", "false", "no"}); }

class MissingTargetFinder {
 public:
  MissingTargetFinder(const Subject& subject, const Compilation& build)
      : subject_(subject), build_(build), command_(*build.command) {
    for (const Argument& word : arguments_of(command_)) add_word(word.text);
    for (const char* name :
         {"CMAKE_ARGS", "SKBUILD_CMAKE_ARGS", "CXXFLAGS", "HIPFLAGS", "HIPCC_COMPILE_FLAGS_APPEND"}) {
      const std::string value = variable(name).value_or("");
      for (const std::string_view word : util::split(value, " \t\n")) add_word(word);
    }
    if (const auto compiler = variable("CXX"); compiler && build.tool != Tool::python) add_word("CXX=" + *compiler);
  }

  std::optional<Fault> fault() {
    if (!choose_variables() || names_a_target()) return std::nullopt;
    for (const std::string& name : variables_)
      if (const auto value = variable(name); value && !value->empty() && !says_native(*value)) return std::nullopt;
    const bool is_native =
        std::ranges::any_of(words_, says_native) || says_native(variable(variables_[0]).value_or(""));
    if (!is_native && (subject_.trace.variables.is_clouded(command_.moment) || is_set_by_base())) return std::nullopt;
    const std::string what = build_.project != nullptr ? build_.project->name : "this HIP code";
    if (is_native)
      return Fault{Severity::error, build_.span, what + " is built for the native GPU, and a build has none", help()};
    const bool is_sure = subject_.trace.base.is_bare;
    return Fault{is_sure ? Severity::error : Severity::warning, build_.span,
                 fmt::format("{} is built with no GPU target{}", what,
                             is_sure ? "" : ", unless the base image sets " + variables_[0]),
                 help()};
  }

 private:
  static bool says_native(std::string_view text) {
    return text == "native" || (text.ends_with("=native") && !text.starts_with("-m"));
  }

  std::optional<std::string> variable(const std::string& name) const { return subject_.trace.variable(command_, name); }
  void add_word(std::string_view word) { words_.emplace_back(word.starts_with("-D") ? word.substr(2) : word); }

  bool turns_hip_on() const {
    return std::ranges::any_of(words_, [&](const std::string& word) {
      return util::matches_any(subject_.knowledge.facts.hip_switches, word) && !is_off(word.substr(word.find('=') + 1));
    });
  }

  // Those of which one must be set. Returns whether it compiles HIP code that has no default list.
  bool choose_variables() {
    const Project* project = build_.project;
    if (project != nullptr && !project->needs_targets) return false;
    if (build_.tool == Tool::hipcc) {
      variables_ = {"HCC_AMDGPU_TARGET"};
      return std::ranges::any_of(words_, [](const std::string& word) {
        return word.ends_with(".hip") || word.ends_with(".cpp") || word.ends_with(".cu") || word.ends_with(".cc");
      });
    }
    if (project != nullptr) variables_ = {project->variable};
    if (project == nullptr || build_.tool != Tool::python) {
      for (const catalogue::BuildVariable& one : subject_.knowledge.build_variables)
        if (one.for_cmake) variables_.push_back(one.name);
      if (build_.tool == Tool::make) variables_.emplace_back("HCC_AMDGPU_TARGET");
      return turns_hip_on();
    }
    const auto is_on = [&](const std::string& name) { return !is_off(variable(name).value_or("")); };
    if (project->name == "vllm" && is_one_of(variable("VLLM_TARGET_DEVICE").value_or(""), {"cpu", "empty"}))
      return false;
    // bitsandbytes' wheel only packs what CMake has built.
    return subject_.is_for_rocm && project->name != "bitsandbytes" &&
           (project->skips_hip.empty() || !is_on(project->skips_hip)) &&
           (project->when.empty() || std::ranges::any_of(project->when, is_on));
  }

  // Projects have names of their own for it, and a preset or an unknown word may hold anything.
  bool names_a_target() const {
    return std::ranges::any_of(words_, [&](const std::string& word) {
      const std::string name = word.substr(0, word.find('='));
      const bool is_about_targets = util::contains(util::lower(name), "arch") || util::contains(name, "TARGET");
      return !says_native(word) && !word.ends_with('=') && !word.starts_with("-m") &&
             (util::contains(word, "gfx") || util::contains(word, "offload-arch") || is_about_targets ||
              word.starts_with(dockerfile::kUnknown) || word.starts_with("--preset") || word == "-C" ||
              util::contains(name, "TOOLCHAIN"));
    });
  }

  bool is_set_by_base() const { return !subject_.base.has.empty() && variables_[0] == "PYTORCH_ROCM_ARCH"; }

  std::string help() const {
    if (build_.tool == Tool::hipcc) return "add --offload-arch=gfx942, once for each of your GPUs";
    const std::string& name = variables_[0];
    const catalogue::BuildVariable* known = util::find_named(subject_.knowledge.build_variables, name);
    const std::string list = "gfx90a" + (known != nullptr ? known->separator : ";") + "gfx942";
    return build_.tool == Tool::cmake ? fmt::format("name your GPUs: -D{}=\"{}\"", name, list)
                                      : fmt::format("name your GPUs before this step: ARG {}=\"{}\"", name, list);
  }

  const Subject& subject_;
  const Compilation& build_;
  const Command& command_;
  std::vector<std::string> words_;
  std::vector<std::string> variables_;
};

void check_no_gpu_target(const Subject& subject, Findings& findings) {
  // What CMake has configured, or sed has given a target, is not judged again.
  std::set<std::size_t> settled_steps;
  for (const Command& command : subject.trace.commands)
    if (command.program == "sed" && mentions(command, "gfx")) settled_steps.insert(command.step);
  std::set<std::size_t> configured_steps;
  for (const Compilation& build : subject.builds) {
    const std::size_t step = build.command->step;
    if (settled_steps.contains(step) || build.tool == Tool::script) continue;
    if (build.tool == Tool::make && (build.command->program != "make" || configured_steps.contains(step))) continue;
    if (build.tool != Tool::python) configured_steps.insert(step);
    if (std::optional<Fault> fault = MissingTargetFinder(subject, build).fault()) fault->add_to(findings);
  }
}

}  // namespace

extern const Rule no_gpu_target{
    .id = "no-gpu-target",
    .summary = "HIP code is compiled while the variable that its build reads is unset or `native`",
    .why =
        "A build sees no GPU. Some projects then stop; hipcc and CMake go on for a default one, such as gfx906, and "
        "the image fails only when it runs. Each project reads a variable of its own.",
    .remedy = "name the GPUs in the variable that this project reads",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "ENV PYTORCH_ROCM_ARCH=gfx942\n"
        "RUN pip install flash-attn==2.8.3\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "ARG GPU_ARCHS=gfx942\n"
        "RUN pip install flash-attn==2.8.3\n",
    .check = check_no_gpu_target,
    .properties = {.is_about_unnamed_gpus = true},
};

}  // namespace gfxstack::lint
