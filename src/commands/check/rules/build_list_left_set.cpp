#include <fmt/core.h>

#include <algorithm>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "domain/gpu/target_text.hpp"

namespace gfxstack::check {
namespace {

void check_build_list_left_set(const Subject& subject, Findings& findings) {
  const bool has_aiter = std::ranges::any_of(subject.system.environments, [](const rootfs::Environment& each) {
    return each.find_module("aiter") != nullptr || each.find_distribution("amd-aiter") != nullptr;
  });
  for (const catalogue::BuildVariable& variable : subject.knowledge.build_variables) {
    const std::string_view value = subject.system.variables[variable.name];
    std::vector<std::string_view> listed = util::split(value, ";, ");
    if (listed.empty() || value == "native") continue;
    for (std::string_view& target : listed) target = gpu::processor_of(target);
    std::vector<std::string> left_out;
    for (const gpu::Gpu& gpu : subject.asked_gpus)
      if (std::ranges::count(listed, gpu.target.processor) == 0) left_out.push_back(gpu.target.id());

    const std::string setting = fmt::format("{}={}", variable.name, value);
    if (has_aiter && variable.name == "GPU_ARCHS" && (listed.size() > 1 || !left_out.empty())) {
      findings
          .add(Severity::warning,
               fmt::format("{} is still set, so aiter takes every GPU for {}", setting, listed.back()))
          .help = "end the image with GPU_ARCHS=native";
    } else if (!left_out.empty()) {
      findings
          .add(Severity::warning, fmt::format("{} is still set, so what is compiled in the container lacks {}", setting,
                                              util::join_words(left_out, "and")))
          .gpus = left_out;
    } else if (subject.system.variables.is_baked(variable.name)) {
      findings.add(Severity::note, setting + " is still set, and decides what is compiled in the container");
    }
  }
}

}  // namespace

extern const Rule build_list_left_set{
    .id = "build-list-left-set",
    .summary = "a build-time list of GPU targets is still set when the container runs",
    .why =
        "Libraries that compile at run time read the same variables. aiter assumes that the last entry is the GPU it "
        "runs on, and torch builds extensions for the list instead of the actual GPU.",
    .remedy = "set it with ARG, or in a build stage only",
    .bad = "env GPU_ARCHS=gfx942;gfx950\npip /site amd-aiter 0.1.7",
    .good = "env GPU_ARCHS=native\npip /site amd-aiter 0.1.7",
    .check = check_build_list_left_set,
};

}  // namespace gfxstack::check
