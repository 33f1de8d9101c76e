// Variables that reach the image, or fail to.

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"
#include "inputs/host/masks.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::lint {
namespace {

using dockerfile::Setting;

void check_baked(const Subject& subject, Faults& faults) {
  if (!subject.trace.is_shipped) return;
  for (const auto& [name, index] : subject.trace.environment) {
    const Setting& setting = subject.trace.settings[index];
    const std::string& value = setting.value;
    const bool is_mask = host::is_mask(name) && (name != host::kCudaMask || subject.is_for_rocm);
    // A definition's ${NAME:-default} or ${NAME} passes the host's own on.
    if ((!is_mask && name != host::kOverride) ||
        (!is_known(value) && subject.recipe.kind == dockerfile::Recipe::Kind::definition))
      continue;
    const std::optional<std::string> processor = host::processor_of_override(value);
    const bool is_sound = is_mask ? !host::hides_every_gpu(name, value) ||
                                        (name == host::kCudaMask && subject.trace.environment.contains(host::kHipMask))
                                  : processor && subject.knowledge.gpus.find(*processor) != nullptr;
    if (is_sound || !is_known(value))
      faults.push_back({Severity::warning, setting.span,
                        fmt::format("{}={} is in the image, so it {} on every host", name, shown(value),
                                    is_mask ? "chooses the GPUs" : "renames every GPU")});
    else
      faults.push_back({Severity::error, setting.span, fmt::format("{}={} leaves HIP with no GPU", name, shown(value)),
                        "leave it unset; an empty value counts as set"});
  }
}

void check_empty_elements(const Subject& subject, Faults& faults) {
  std::map<std::string, const Setting*> causes;
  for (const Setting& setting : subject.trace.settings) {
    if (setting.kind != Setting::Kind::image || !is_one_of(setting.name, {"LD_LIBRARY_PATH", "PYTHONPATH"})) continue;
    if (setting.value.starts_with(':') || setting.value.ends_with(':') || util::contains(setting.value, "::"))
      causes.emplace(setting.name, &setting);
    else
      causes.erase(setting.name);
  }
  for (const auto& [name, setting] : causes)
    if (subject.trace.is_shipped)
      faults.push_back(
          {Severity::warning, setting->span, name + " has an empty element, which means the current folder"});
}

void check_lone_exports(const Subject& subject, Faults& faults) {
  std::map<std::size_t, const Command*> exports;
  std::set<std::size_t> busy_steps;
  for (const Command& command : subject.trace.commands) {
    if (command.program == "export") exports.emplace(command.step, &command);
    // What computes the value, as in $(...), is recorded before it.
    if (command.program != "export" && command.on_failure != dockerfile::OnFailure::handled && command.program != "set")
      busy_steps.insert(command.step);
  }
  for (const auto& [step, command] : exports)
    if (!busy_steps.contains(step) && command->redirections.empty())
      faults.push_back({Severity::warning, command->span, "this is forgotten when its step ends",
                        "use ENV, or export it in the step that needs it"});
}

void check_profiles(const Subject& subject, Faults& faults) {
  std::set<std::string> told;
  for (const dockerfile::Write& write : subject.trace.writes) {
    if (!subject.trace.is_shipped || (!write.path.starts_with("/etc/profile") && !write.path.ends_with("bashrc")))
      continue;
    std::vector<std::string> names;
    for (std::string_view line : util::split(write.text, "\n")) {
      line = util::trim(line);
      if (!line.starts_with("export ")) continue;
      const std::string name(util::trim(line.substr(0, line.find('=')).substr(std::string_view("export").size())));
      if (util::matches_any(subject.knowledge.facts.run_time_variables, name) &&
          !subject.trace.environment.contains(name) && told.insert(name).second)
        names.push_back(name);
    }
    if (!names.empty())
      faults.push_back(
          {Severity::warning, write.span,
           shown(util::join_words(names, "and")) +
               " will be set for interactive or login shells only, not for a command",
           subject.recipe.kind == dockerfile::Recipe::Kind::definition ? "set it in %environment" : "set it with ENV"});
  }
}

void check_lost(const Subject& subject, Faults& faults) {
  check_lone_exports(subject, faults);
  check_profiles(subject, faults);
  std::set<std::string> told;
  for (const Argument& use : subject.trace.unset_globals)
    if (told.insert(use.text).second)
      faults.push_back({Severity::warning, use.span,
                        shown(use.text) + " is empty here: an ARG before the first FROM does not reach a stage",
                        "add ARG " + shown(use.text) + " after this stage's FROM"});
}

}  // namespace

extern const Rule baked_gpu_setting{
    .entry = {.id = "baked-gpu-setting",
              .summary = "an override of the GPU's name, or a mask, is set in the image or is malformed",
              .why = "Both describe one host. In an image they reach every host.",
              .remedy = "take it out of the image, and set it when starting the container on the hosts that need it",
              .bad_recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                            "ENV HSA_OVERRIDE_GFX_VERSION=10.3.0\n",
              .good_recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                             "ENV RAY_EXPERIMENTAL_NOSET_HIP_VISIBLE_DEVICES=1\n"},
    .check = check_baked,
};

extern const Rule empty_path_element{
    .entry = {.id = "empty-path-element",
              .summary = "LD_LIBRARY_PATH or PYTHONPATH has an empty element",
              .why = "An empty element stands for the current folder, so a library or module that happens to lie there "
                     "wins over the real one.",
              .remedy = "remove the colon; to extend what may be unset, write ${NAME:+:$NAME}",
              .bad_recipe = "FROM ubuntu:24.04\n"
                            "ENV PYTHONPATH=/workspace/aiter:\n",
              .good_recipe = "FROM ubuntu:24.04\n"
                             "ENV PYTHONPATH=/workspace/aiter\n"},
    .check = check_empty_elements,
    .reads_history = true,
};

extern const Rule lost_setting{
    .entry = {.id = "lost-setting",
              .summary = "a variable is set where the step or the program that needs it cannot see it",
              .why = "Each RUN is a shell of its own, a stage sees only the ARGs that it declares, and `docker run "
                     "IMAGE COMMAND` reads no profile.",
              .remedy = "set it with ENV, or declare the ARG in the stage",
              .bad_recipe = "FROM ubuntu:24.04\n"
                            "RUN export GPU_ARCHS=gfx942\n",
              .good_recipe = "FROM ubuntu:24.04\n"
                             "ARG GPU_ARCHS=gfx942\n"},
    .check = check_lost,
};

}  // namespace gfxstack::lint
