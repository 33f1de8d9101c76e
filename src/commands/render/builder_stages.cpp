#include "commands/render/builder_stages.hpp"

#include <algorithm>

#include "base/util/lists.hpp"
#include "commands/render/python_stages.hpp"
#include "commands/render/rocm_packages.hpp"
#include "domain/catalogue/recipe_facts.hpp"

namespace gfxstack::render {
namespace {

using spec::Component;
using spec::RocmSource;

// The toolchain holds nothing of the components, so all specs with one base and one ROCm share it.
void add_toolchain(PlanWriter& writer, const std::string& foundation) {
  Instructions steps = writer.manager.install(arguments(rocm_compiler_packages(writer)));
  if (writer.choice.rocm_from == RocmSource::distribution && writer.manager.is_apt())
    steps +=
        {Env{{{"HIPCXX", "/usr/local/libexec/clang++"}}}, Scripts{{"enable-cmake-hip"}}, run({"enable-cmake-hip"})};
  // The other managers have ccache only in further repositories; one that the spec or the base brings is used.
  if (components_have_mounts(writer) && writer.manager.is_apt() && writer.choice.rocm_from != RocmSource::base)
    steps += writer.manager.install({"ccache"});
  Words scripts{"answer-gpu-detection", "replace-gpu-detection", "keep-changes", "build-component"};
  if (components_have_mounts(writer) || !writer.builder.can_mount)
    util::append(scripts, {"with-network", "with-files", "fetch-source", "pip-run"});
  writer.add_stage("toolchain", foundation, "setting up the build tools", steps + Scripts{scripts});
}

Instructions rocm_from_wheels(PlanWriter& writer) {
  if (writer.choice.rocm_from != RocmSource::amd_wheels) return {};
  if (!writer.is_locked)
    throw util::Error("components cannot be built against AMD's wheels without a lock", "run `gfxstack lock`");
  Instructions steps{copy_output_of("python-torch")};
  // An image that compiles as it runs has them itself.
  if (!writer.pins.build_packages.empty()) {
    add_install_stage(writer, "python-rocm-devel", "installing ROCm's development wheels", writer.pins.build_packages);
    steps += copy_output_of("python-rocm-devel");
  }
  const Run unpack{
      {Command{"rocm-sdk", "init"}, Command{"ln", "-s", Shell("\"$(rocm-sdk path --root)\""), "/opt/rocm"}}};
  return steps + unpack + Env{{{"ROCM_PATH", "/opt/rocm"}}} + register_rocm_wheels(writer);
}

// Builds call `python -m pip`, which the environment may not have.
Instructions python_for_builds(PlanWriter& writer) {
  if (!writer.choice.python) return {};
  Instructions steps;
  if (writer.choice.python->interpreter == spec::Interpreter::distribution)
    steps = writer.manager.install(arguments(writer.packages_for({"python", "python-headers", "ca-certificates"})));
  steps += python_environment(writer);
  return steps + python_installer(writer) + run({"pip-run", "--version"}) +
         Env{{{"PYTHONPATH", "/opt/borrowed:${PYTHONPATH}"}}};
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

Instructions register_rocm_wheels(const PlanWriter& writer) {
  return run_script_in_image("register-rocm-wheels", {writer.choice.python->prefix});
}

void add_builder_stages(PlanWriter& writer, const std::string& foundation) {
  add_toolchain(writer, foundation);
  // The compiler's packages bring the default run time.
  Instructions steps = writer.manager.install(arguments(writer.spec.rocm_packages.value_or(Words())) +
                                              arguments(writer.spec.system_packages));
  steps += python_for_builds(writer);
  steps += rocm_from_wheels(writer);
  steps += run(Command{"replace-gpu-detection"} + arguments(catalogue::RecipeFacts(writer.data).detectors));
  writer.add_stage(kBuilderStage, "toolchain", "installing the spec's packages in the build stage", steps);
}

}  // namespace gfxstack::render
