#include "base/util/lists.hpp"
#include "base/util/process.hpp"
#include "cli/command.hpp"
#include "cli/embedded_programs.hpp"
#include "cli/network_options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/render_module.hpp"
#include "cli/spec_options.hpp"
#include "commands/render/context.hpp"
#include "commands/render/shell.hpp"
#include "inputs/engine/engine.hpp"

namespace gfxstack::cli {
namespace {

// Only a guard that goes in front of the base's own entry point makes `render` ask an engine or a registry.
std::optional<image::Config> config_for_guard(const spec::Spec& spec, const spec::Pins& pins,
                                              const Arguments& arguments) {
  if (!spec.image.guard || spec.image.entrypoint || pins.choice.base.image.empty()) return std::nullopt;
  std::vector<engine::ImageStore> stores;
  for (const std::string& name : engine::Engine::names())
    if (util::find_program(name)) stores.push_back(engine::ImageStore::of_engine(name));
  return lock::BaseImages(stores, open_options(arguments)).config_of(pins.choice.base.image, pins.base_digest);
}

int run_render_command(const Arguments& arguments) {
  if (arguments.has("--module")) {
    render_module(arguments);
    return kExitPassed;
  }
  for (const Option& option : module_options())
    if (arguments.has(option.name)) throw util::Error(option.name + " needs --module lmod");
  const spec::Spec spec = load_spec(arguments);
  const lock::Pinned pinned = lock::pins_for_render(
      spec, {.data = arguments.data(), .bases = {{}, {}}, .notify = print_progress}, lock_use(arguments));
  const std::optional<std::string> output = arguments.one("--output");
  const render::Plan plan =
      render::make_plan(spec, pinned, arguments.data(),
                        {.apt = render::AptSettings::of_this_machine(),
                         .scripts = output ? render::ScriptPlace::in_context : render::ScriptPlace::inlined,
                         .guard_program = guard_program(),
                         .base_config = config_for_guard(spec, pinned.pins, arguments)});
  for (const std::string& warning : plan.warnings) print_progress("warning: " + warning);
  if (!output) {
    render::require_sources(plan, false);
    print_result(plan.containerfile());
    return kExitPassed;
  }

  const util::Path folder = *output;
  render::export_context(plan, spec.file, folder);
  print_progress("wrote the build context " + *output +
                 (pinned.lock_text.empty() ? "; package versions are unpinned" : "") + ". To build it:");
  if (plan.debian_base)
    print_result(render::shell_command(plan.debian_base->command(folder / plan.debian_base->file_name())) + "\n");
  print_result(render::shell_command({"buildah", "build", "--file", folder / "Containerfile", folder}) + "\n");
  return kExitPassed;
}

}  // namespace

Command render_command() {
  std::vector<Option> options = spec_options();
  options.push_back({.name = "--output",
                     .value_name = "DIR",
                     .help = "Write the build context or the module here, and print the commands that use it"});
  util::append(options, module_options());
  return {
      .name = "render",
      .summary = "Print a spec's Containerfile, or write its build context or an environment module",
      .options = std::move(options),
      .examples =
          "  gfxstack render > Containerfile\n  gfxstack render my-stack --gpu gfx942 --output context\n"
          "  gfxstack render --module lmod --site lumi --image torch.sif --command python --output modules",
      .run = run_render_command,
  };
}

}  // namespace gfxstack::cli
