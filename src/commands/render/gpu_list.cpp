#include "commands/render/gpu_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/render/shell.hpp"

namespace gfxstack::render {
namespace {

// Clang refuses gfx90a beside gfx90a:xnack+. Code that leaves the feature open serves both.
std::vector<gpu::Target> compilable_together(const std::vector<gpu::Gpu>& gpus) {
  std::vector<gpu::Target> targets;
  for (const gpu::Gpu& gpu : gpus) {
    gpu::Target target = gpu.target;
    for (const gpu::Gpu& other : gpus) {
      if (other.target.processor != target.processor) continue;
      if (other.target.xnack == gpu::Setting::any) target.xnack = gpu::Setting::any;
      if (other.target.sramecc == gpu::Setting::any) target.sramecc = gpu::Setting::any;
    }
    if (std::ranges::find(targets, target) == targets.end()) targets.push_back(target);
  }
  return targets;
}

}  // namespace

GpuList::GpuList(const std::vector<gpu::Gpu>& gpus, std::vector<catalogue::BuildVariable> variables)
    : targets_(compilable_together(gpus)), variables_(std::move(variables)) {}

Pairs GpuList::environment() const {
  const std::string ids = catalogue::BuildVariable().value(targets_, ",");
  Pairs pairs{{"GFXSTACK_GPUS", ids}};
  for (const catalogue::BuildVariable& variable : variables_) {
    if (variable.in_environment) pairs.emplace_back(variable.name, variable.value(targets_, variable.separator));
  }
  // Clang 15 has no `native`, but its driver edits its own command line as this variable says.
  pairs.emplace_back("CCC_OVERRIDE_OPTIONS", fmt::format("# s/--offload-arch=native/--offload-arch={}/", ids));
  return pairs;
}

std::vector<std::string> GpuList::make_exports() const {
  std::vector<std::string> lines;
  for (const catalogue::BuildVariable& variable : variables_) {
    if (variable.in_environment && variable.make_separator != variable.separator)
      lines.push_back(export_line(variable.name, variable.value(targets_, variable.make_separator)));
  }
  return lines;
}

std::string GpuList::value_of(const std::string& variable, const std::string& separator) const {
  const auto known = std::ranges::find(variables_, variable, &catalogue::BuildVariable::name);
  return (known == variables_.end() ? catalogue::BuildVariable{.takes_features = false} : *known)
      .value(targets_, separator);
}

std::vector<std::string> GpuList::cmake_arguments() const {
  std::vector<std::string> arguments;
  for (const catalogue::BuildVariable& variable : variables_) {
    if (variable.for_cmake)
      arguments.push_back("-D" + variable.name + "=" + literal_word(variable.value(targets_, variable.separator)));
  }
  return arguments;
}

}  // namespace gfxstack::render
