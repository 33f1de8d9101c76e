#include "base/util/text.hpp"
#include "cli/command.hpp"
#include "cli/host_options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "commands/init/starter.hpp"

namespace gfxstack::cli {
namespace {

// One data-centre GPU and one Radeon that every Debian release of hipcc knows.
constexpr const char* kDefaultGpus = "gfx90a,gfx1030";

int run_init_command(const Arguments& arguments) {
  const std::string folder = arguments.one("DIR").value_or(".");
  const init::Starter starter = init::write_starter(
      folder, arguments.one("--stack").value_or(init::starter_stacks(arguments.data()).front()),
      arguments.has("--gpu") ? gpu::target_ids(named_gpus(arguments)) : std::vector<std::string>{kDefaultGpus},
      arguments.data());
  for (const util::Path& file : starter.files) print_result("wrote " + util::printable(file.string()) + "\n");
  if (!arguments.has("--gpu"))
    print_progress(std::string("no GPU was named, so the spec is for ") + kDefaultGpus +
                   "; pass --gpu host for this machine's GPUs");
  for (const std::string& note : starter.notes) print_progress(note);
  print_progress("next: gfxstack build" + (folder == "." ? "" : " " + util::shell_quote(folder)));
  return kExitPassed;
}

}  // namespace

Command init_command() {
  return {
      .name = "init",
      .summary = "Create a starter spec (gfxstack.toml), with comments",
      .options = {{.name = "DIR", .help = "The folder to create it in (default: .)"},
                  {.name = "--gpu",
                   .value_name = "LIST",
                   .help = std::string("The GPUs to build for (default: ") + kDefaultGpus + ")",
                   .repeats = true},
                  {.name = "--stack",
                   .value_name = "NAME",
                   .help = "The software stack to start from: " +
                           util::join_words(init::starter_stacks(data::DataFiles()), "or") + " (default: the first)"},
                  sysroot_option()},
      .examples =
          "  gfxstack init my-stack --gpu mi300x,7900xtx\n  gfxstack init llama --gpu strix-halo --stack llama.cpp",
      .run = run_init_command,
  };
}

}  // namespace gfxstack::cli
