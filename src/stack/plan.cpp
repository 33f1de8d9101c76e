#include "stack/plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "catalogue/loading.hpp"
#include "check/check.hpp"
#include "inventory/packages.hpp"
#include "spec/names.hpp"
#include "stack/component_script.hpp"
#include "stack/gpu_list.hpp"
#include "stack/shell.hpp"
#include "util/text.hpp"
#include "util/version.hpp"

namespace gfxstack::stack {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kMovedSources = "gfxstack-sources";
// The package's name ends in a number that changes with the suite. A suite with no HIP must fail, not install nothing.
constexpr std::string_view kHipRuntime =
    "$(apt-cache depends libamdhip64-dev | grep -o 'libamdhip64-[0-9]*$' || echo libamdhip64)";

// Cleans up in the same command, so that no layer holds lists or archives. Left to itself, `update` takes a dead
// network for a warning.
std::string apt_install(std::string_view packages) {
  return fmt::format(R"(apt-get update -o APT::Update::Error-Mode=any \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      {} \
 && apt-get clean && rm -rf /var/lib/apt/lists/*)",
                     packages);
}

std::string run_install(const Words& packages) {
  return packages.empty() ? "" : "RUN " + apt_install(util::join(packages, " ")) + "\n";
}

// Installs the packages that `command` prints, and leaves apt alone if it prints none.
std::string run_install_printed_by(std::string_view command) {
  return fmt::format("RUN missing=$({}); \\\n    [ -z \"$missing\" ] || {{ {}; }}\n", command, apt_install("$missing"));
}

// A command that writes a script of data/stage-scripts into the stage, so that the Containerfile stands alone.
std::string write_script(const gpu::DataFiles& data, std::string_view name) {
  return fmt::format("printf '%s\\n'{1} \\\n      > /usr/local/bin/{0} \\\n && chmod +x /usr/local/bin/{0}", name,
                     quoted_lines(data.text(fmt::format("stage-scripts/{}.sh", name))));
}

std::string continued(std::string_view instruction, const Words& pairs) {
  return fmt::format("{} {}\n", instruction, util::join(pairs, " \\\n" + std::string(instruction.size() + 1, ' ')));
}

Words lasting_packages(const spec::Spec& spec) {
  Words packages = spec.rocm_packages.value_or(Words());
  packages.insert(packages.end(), spec.system_packages.begin(), spec.system_packages.end());
  return packages;
}

std::string stage_name(const spec::Component& component) { return "build-" + util::lower(component.name); }

// Where it can, the context mirrors the spec's folder, so that the Containerfile builds there too. The folder
// itself cannot be copied whole, since the base's archive lies in it.
util::Path place_in_context(const spec::Component& component) {
  const util::Path& path = component.path;
  const bool can_stay = path.is_relative() && spec::is_plain_path(path.string()) && path != "." &&
                        *path.begin() != ".." && *path.begin() != kMovedSources;
  return can_stay ? path : util::Path(kMovedSources) / component.name;
}

Stage base_stage(const spec::Spec& spec, const std::optional<DebianBase>& debian) {
  if (!debian) return {"base", "getting the base image", fmt::format("FROM {} AS base\n", spec.base.image)};
  return {"base", "unpacking the base",
          fmt::format("FROM scratch AS base\nADD {} /\n"
                      "ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\nCMD [\"/bin/bash\"]\n",
                      debian->file_name())};
}

// With the distribution's ROCm it holds nothing of the spec, so all specs on one base share it.
Stage toolchain_stage(const spec::Spec& spec, const gpu::DataFiles& data) {
  std::string text = "FROM base AS toolchain\n";
  const auto uses = [&](spec::BuildKind kind) {
    return std::ranges::count(spec.components, kind, &spec::Component::build) > 0;
  };
  if (spec.rocm_from == spec::RocmSource::distribution) {
    text += run_install({"cmake", "g++", "hipcc", "make"});
    text += "ENV HIPCXX=/usr/local/libexec/clang++\n";
    text += "RUN " + write_script(data, "enable-cmake-hip") + " && enable-cmake-hip\n";
  } else if (uses(spec::BuildKind::cmake) || uses(spec::BuildKind::make)) {
    text += run_install_printed_by(fmt::format("for tool in {}; do command -v $tool >/dev/null || echo $tool; done",
                                               uses(spec::BuildKind::cmake) ? "cmake make" : "make"));
  }
  text += "RUN " + write_script(data, "answer-gpu-detection") + R"( \
 && for tool in amdgpu-arch offload-arch rocm_agent_enumerator rocminfo; do \
      for real in /usr/bin/$tool /usr/lib/llvm-*/bin/$tool /opt/rocm*/bin/$tool /opt/rocm*/llvm/bin/$tool; do \
        [ ! -e "$real" ] || ln -sf /usr/local/bin/answer-gpu-detection "$real"; \
      done; \
      ln -sf answer-gpu-detection /usr/local/bin/$tool; \
    done
)";
  text += "RUN " + write_script(data, "build-component") + "\n";
  return {"toolchain", "setting up the build tools", text};
}

Stage builder_stage(const spec::Spec& spec, const GpuList& gpus) {
  return {"builder", "passing on the packages and the GPU list",
          "FROM toolchain AS builder\n" + run_install(lasting_packages(spec)) + continued("ENV", gpus.environment())};
}

Stage component_stage(const spec::Component& component, const GpuList& gpus) {
  return {
      stage_name(component), "building the component " + component.name,
      fmt::format("FROM builder AS {0}\n{1}COPY {2}/ /src/{3}/\nWORKDIR /src/{3}\nRUN build-component {3} {4}{5}\n",
                  stage_name(component), run_install(component.build_packages), place_in_context(component).string(),
                  component.name, component.prefix, quoted_lines(component_script(component, gpus)))};
}

std::string copy_components(const std::vector<spec::Component>& components) {
  if (components.empty()) return "";
  std::string text;
  for (const spec::Component& component : components)
    text += fmt::format("COPY --from={} /out/packages/ {}/\n", stage_name(component), inventory::kComponentLists);
  text += run_install_printed_by(fmt::format(
      "sort -u {}/*.packages | \\\n      while read -r package; do dpkg -s $package 2>&1 | grep -q ' ok installed' || "
      "echo $package; done",
      inventory::kComponentLists));
  Words programs;
  for (const spec::Component& component : components) {
    text += fmt::format("COPY --from={} /out/files/ /\n", stage_name(component));
    const std::string folder = component.prefix + "/bin";
    if (folder != "/usr/local/bin" && folder != "/usr/bin" && std::ranges::count(programs, folder) == 0)
      programs.push_back(folder);
  }
  text += "RUN ldconfig\n";
  if (!programs.empty()) text += fmt::format("ENV PATH={}:$PATH\n", util::join(programs, ":"));
  return text;
}

Stage runtime_stage(const spec::Spec& spec) {
  Words packages = lasting_packages(spec);
  if (spec.rocm_from == spec::RocmSource::distribution && !spec.rocm_packages)
    packages.emplace(packages.begin(), kHipRuntime);
  const std::string end_of_base =
      spec.base.image.empty() ? "" : fmt::format("{}\"{}\"\n", image::kEndOfBase, spec.base.image);
  return {"runtime", "installing the run-time packages",
          "FROM base AS runtime\n" + end_of_base + run_install(packages)};
}

Stage image_stage(const spec::Spec& spec) {
  Words labels{
      fmt::format("gfxstack.gpus=\"{}\"", util::join(gpu::target_ids(spec.gpus), ",")),
      fmt::format("gfxstack.spec=\"{}@{}\"", spec.name, spec.digest),
      fmt::format("gfxstack.version=\"{}\"", util::program_version()),
  };
  if (!spec.check.site.empty()) labels.push_back(fmt::format("{}=\"{}\"", check::kSiteLabel, spec.check.site));
  if (!spec.check.provided.empty())
    labels.push_back(fmt::format("{}=\"{}\"", check::kProvidedLabel, util::join(spec.check.provided, ",")));
  return {"image", "assembling the image",
          "FROM runtime AS image\n" + copy_components(spec.components) + continued("LABEL", labels)};
}

std::string header(const spec::Spec& spec, const Plan& plan) {
  std::string text = fmt::format(
      "# The image {} for {}, rendered by gfxstack {}.\n"
      "# It is unpinned: packages come at the versions that the repositories have when it is built.\n",
      spec.name, util::join_words(gpu::target_ids(spec.gpus), "and"), util::program_version());
  const bool has_moved_sources = std::ranges::any_of(
      plan.sources, [](const SourceFolder& source) { return *source.in_context.begin() == kMovedSources; });
  text += fmt::format("# Build it in the folder that `gfxstack render --output DIR` writes{}.\n",
                      has_moved_sources ? "" : ", or in the spec's folder");
  if (plan.debian_base) {
    text += fmt::format("# First make the base there:\n#   {}\n",
                        shell_command(plan.debian_base->command(plan.debian_base->file_name())));
  }
  return text;
}

}  // namespace

std::string Plan::containerfile() const {
  std::string text = header;
  for (const Stage& stage : stages) text += "\n# For " + stage.activity + ".\n" + stage.text;
  return text;
}

Plan make_plan(const spec::Spec& spec, const gpu::DataFiles& data, const AptSettings& apt) {
  // A misspelt site should not have to wait for the build.
  if (!spec.check.site.empty()) catalogue::provided_by_site(spec.check.site, data);
  Plan plan;
  if (!spec.base.debian_suite.empty()) plan.debian_base.emplace(spec.base.debian_suite, apt);
  plan.stages.push_back(base_stage(spec, plan.debian_base));
  plan.stages.push_back(runtime_stage(spec));
  const GpuList gpus(spec.gpus, catalogue::build_variables(data));
  if (!spec.components.empty()) {
    plan.stages.push_back(toolchain_stage(spec, data));
    plan.stages.push_back(builder_stage(spec, gpus));
  }
  for (const spec::Component& component : spec.components) {
    plan.stages.push_back(component_stage(component, gpus));
    plan.sources.push_back({component.name, spec.folder / component.path, place_in_context(component)});
  }
  plan.stages.push_back(image_stage(spec));
  plan.header = header(spec, plan);
  return plan;
}

}  // namespace gfxstack::stack
