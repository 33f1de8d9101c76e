#include "commands/render/builder_stages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "commands/render/python_stages.hpp"
#include "commands/render/rocm_packages.hpp"

namespace gfxstack::render {
namespace {

using spec::Component;
using spec::RocmSource;

constexpr std::string_view kAnswerDetection =
    R"(RUN for tool in amdgpu-arch offload-arch rocm_agent_enumerator rocminfo; do \
      for real in /usr/bin/$tool /usr/lib/llvm-*/bin/$tool /opt/rocm*/bin/$tool /opt/rocm*/llvm/bin/$tool; do \
        [ ! -e "$real" ] || ln -sf /usr/local/bin/answer-gpu-detection "$real"; \
      done; \
      ln -sf answer-gpu-detection /usr/local/bin/$tool; \
    done
)";

// It holds nothing of the components, so all specs with one base and one ROCm share it.
void add_toolchain(PlanWriter& writer, const std::string& foundation) {
  std::string text = writer.manager.install(rocm_compiler_packages(writer));
  if (writer.choice.rocm_from == RocmSource::distribution && writer.manager.is_apt()) {
    text += "ENV HIPCXX=/usr/local/libexec/clang++\n" + run_write_scripts(writer.data, {"enable-cmake-hip"}) +
            "RUN enable-cmake-hip\n";
  }
  Words scripts{"answer-gpu-detection", "keep-changes", "build-component"};
  // The other managers have ccache only in further repositories; one that the spec or the base brings is used.
  if (components_have_mounts(writer) && writer.manager.is_apt() && writer.choice.rocm_from != RocmSource::base)
    text += writer.manager.install({"ccache"});
  if (components_have_mounts(writer) || !writer.builder.can_mount)
    util::append(scripts, {"with-network", "with-files", "fetch-source", "pip-run"});
  writer.add_stage("toolchain", foundation, "setting up the build tools",
                   text + run_write_scripts(writer.data, scripts));
}

std::string rocm_from_wheels(PlanWriter& writer) {
  if (writer.choice.rocm_from != RocmSource::amd_wheels) return "";
  if (!writer.is_locked)
    throw util::Error("components cannot be built against AMD's wheels without a lock", "run `gfxstack lock`");
  add_install_stage(writer, "python-rocm-devel", "installing ROCm's development wheels", writer.pins.build_packages);
  return "COPY --from=python-torch /out/files/ /\nCOPY --from=python-rocm-devel /out/files/ /\n"
         "RUN rocm-sdk init && ln -s \"$(rocm-sdk path --root)\" /opt/rocm\nENV ROCM_PATH=/opt/rocm\n" +
         register_rocm_wheels(writer);
}

// Builds call `python -m pip`, which the environment may not have.
std::string python_for_builds(PlanWriter& writer) {
  if (!writer.choice.python) return "";
  const bool is_distributions = writer.choice.python->interpreter == spec::Interpreter::distribution;
  return writer.manager.install(
             writer.packages_for(is_distributions ? Words{"python", "python-headers", "ca-certificates"} : Words())) +
         python_environment(writer) + python_installer(writer) +
         "RUN pip-run --version\nENV PYTHONPATH=/opt/borrowed${PYTHONPATH:+:$PYTHONPATH}\n";
}

}  // namespace

bool components_have_mounts(const PlanWriter& writer) {
  const auto is_plain = [](const Component& each) {
    return each.git.empty() && each.url.empty() && each.trees.empty() && each.build_files.empty() &&
           each.secrets.empty();
  };
  return writer.builder.can_mount && (writer.builder.checks_components || writer.choice.python ||
                                      !std::ranges::all_of(writer.spec.components, is_plain));
}

std::string register_rocm_wheels(const PlanWriter& writer) {
  if (writer.choice.rocm_from != RocmSource::amd_wheels) return "";
  return fmt::format(
      "RUN find {}/lib/python*/site-packages -maxdepth 2 -path '*/_rocm_sdk_*/lib' ! -path '*_devel/*' \\\n"
      "      > /etc/ld.so.conf.d/rocm-wheels.conf && ldconfig\n",
      writer.choice.python->prefix);
}

void add_builder_stages(PlanWriter& writer, const std::string& foundation) {
  add_toolchain(writer, foundation);
  std::string text;
  if (std::ranges::any_of(writer.spec.components, [](const Component& each) { return each.known.uses_rocm_libraries; }))
    text += writer.manager.install(rocm_library_packages(writer));
  // The compiler's packages bring the default run time.
  Words packages = writer.spec.rocm_packages.value_or(Words());
  util::append(packages, writer.spec.system_packages);
  text += writer.manager.install(packages);
  text += python_for_builds(writer);
  text += rocm_from_wheels(writer);
  writer.add_stage(kBuilderStage, "toolchain", "passing on the spec's packages", text + std::string(kAnswerDetection));
}

}  // namespace gfxstack::render
