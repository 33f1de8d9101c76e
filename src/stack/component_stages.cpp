#include "stack/component_stages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "inventory/packages.hpp"
#include "stack/component_script.hpp"
#include "stack/gpu_list.hpp"
#include "stack/python_stages.hpp"
#include "stack/rocm_packages.hpp"
#include "stack/shell.hpp"
#include "stack/system_stages.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace gfxstack::stack {
namespace {

using spec::RocmSource;

constexpr std::string_view kAnswerDetection =
    R"(RUN for tool in amdgpu-arch offload-arch rocm_agent_enumerator rocminfo; do \
      for real in /usr/bin/$tool /usr/lib/llvm-*/bin/$tool /opt/rocm*/bin/$tool /opt/rocm*/llvm/bin/$tool; do \
        [ ! -e "$real" ] || ln -sf /usr/local/bin/answer-gpu-detection "$real"; \
      done; \
      ln -sf answer-gpu-detection /usr/local/bin/$tool; \
    done
)";

std::string stage_name(const spec::Component& component) { return "build-" + util::lower(component.name); }

// A program that was built against ROCm's wheels finds them through the loader's cache.
std::string register_rocm_wheels(const Draft& draft) {
  if (draft.choice.rocm_from != RocmSource::amd_wheels) return "";
  return fmt::format(
      "RUN find {}/lib/python*/site-packages -maxdepth 2 -path '*/_rocm_sdk_*/lib' ! -path '*_devel/*' \\\n"
      "      > /etc/ld.so.conf.d/rocm-wheels.conf && ldconfig\n",
      draft.choice.python->prefix);
}

// It holds nothing else of the spec, so all specs with one base and one ROCm share it.
void add_toolchain(Draft& draft, const std::string& foundation) {
  const auto uses = [&](spec::BuildKind kind) {
    return std::ranges::count(draft.spec.components, kind, &spec::Component::build) > 0;
  };
  std::string text = draft.manager.install(rocm_compiler_packages(draft));
  if (draft.choice.rocm_from == RocmSource::distribution && draft.manager.is_apt()) {
    text += "ENV HIPCXX=/usr/local/libexec/clang++\n" + run_write_scripts(draft.data, {"enable-cmake-hip"}) +
            "RUN enable-cmake-hip\n";
  } else if (draft.choice.rocm_from == RocmSource::base &&
             (uses(spec::BuildKind::cmake) || uses(spec::BuildKind::make))) {
    text += draft.manager.install_missing(uses(spec::BuildKind::cmake) ? Words{"cmake", "make"} : Words{"make"});
  }
  text += run_write_scripts(draft.data, {"answer-gpu-detection", "keep-changes", "build-component"});
  draft.add_stage("toolchain", foundation, "setting up the build tools", text);
}

std::string rocm_from_wheels(Draft& draft) {
  if (draft.choice.rocm_from != RocmSource::amd_wheels) return "";
  if (!draft.is_locked)
    throw util::Error("components cannot be built against AMD's wheels without a lock", "run `gfxstack lock`");
  add_install_stage(draft, "python-rocm-devel", "installing ROCm's development wheels", draft.pins.build_packages);
  return "COPY --from=python-torch /out/files/ /\nCOPY --from=python-rocm-devel /out/files/ /\n"
         "RUN rocm-sdk init && ln -s \"$(rocm-sdk path --root)\" /opt/rocm\nENV ROCM_PATH=/opt/rocm\n" +
         register_rocm_wheels(draft);
}

void add_builder(Draft& draft, const GpuList& gpus) {
  std::string text = lasting_packages(draft, python_system_packages(draft), {});
  text += python_environment(draft);
  text += rocm_from_wheels(draft);
  text += std::string(kAnswerDetection) + continued("ENV", gpus.environment());
  draft.add_stage("builder", "toolchain", "passing on the packages and the GPU list", text);
}

void add_component(Draft& draft, const spec::Component& component, const GpuList& gpus) {
  const std::string place = draft.add_source("the component " + component.name, component.path, component.name, true);
  draft.add_stage(stage_name(component), "builder", "building the component " + component.name,
                  fmt::format("{0}COPY {1}/ /src/{2}/\nWORKDIR /src/{2}\nRUN build-component {2} {3}{4}\n",
                              draft.manager.install(component.build_packages), place, component.name, component.prefix,
                              quoted_lines(component_script(component, gpus))));
}

}  // namespace

void add_component_stages(Draft& draft, const std::string& foundation) {
  if (draft.spec.components.empty()) return;
  const GpuList gpus(draft.spec.gpus, catalogue::build_variables(draft.data));
  add_toolchain(draft, foundation);
  add_builder(draft, gpus);
  for (const spec::Component& component : draft.spec.components) add_component(draft, component, gpus);
}

std::string copy_components(Draft& draft) {
  const std::vector<spec::Component>& components = draft.spec.components;
  if (components.empty()) return "";
  std::string text;
  for (const spec::Component& component : components)
    text += fmt::format("COPY --from={} /out/packages/ {}/\n", stage_name(component), inventory::kComponentLists);
  text += draft.manager.install_printed_by(
      fmt::format("sort -u {}/*.packages | \\\n      while read -r package; do {} || echo $package; done",
                  inventory::kComponentLists, draft.manager.is_installed()),
      draft.spec.image.remove);
  Words programs;
  for (const spec::Component& component : components) {
    text += draft.copy_into_image(stage_name(component));
    const std::string folder = component.prefix + "/bin";
    if (folder != "/usr/local/bin" && folder != "/usr/bin") util::add_once(programs, folder);
  }
  text += draft.choice.rocm_from == RocmSource::amd_wheels ? register_rocm_wheels(draft) : "RUN ldconfig\n";
  if (!programs.empty()) text += fmt::format("ENV PATH={}:$PATH\n", util::join(programs, ":"));
  return text;
}

}  // namespace gfxstack::stack
