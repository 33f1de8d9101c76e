#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "stack/starter.hpp"
#include "util/text.hpp"

namespace gfxstack::cli {
namespace {

// One data-centre GPU and one Radeon that every Debian release of hipcc knows.
constexpr const char* kDefaultGpus = "gfx90a,gfx1030";

int run(const Arguments& arguments) {
  const std::string folder = arguments.one("DIR").value_or(".");
  const stack::Starter starter = stack::write_starter(
      folder, arguments.has("--gpu") ? arguments.all("--gpu") : std::vector<std::string>{kDefaultGpus},
      arguments.data());
  for (const util::Path& file : starter.files) print_result("wrote " + util::printable(file.string()) + "\n");
  if (!starter.warning.empty()) print_progress("warning: " + starter.warning);
  print_progress("next: gfxstack build" + (folder == "." ? "" : " " + util::shell_quote(folder)));
  return kExitPassed;
}

}  // namespace

Command init_command() {
  return {
      .name = "init",
      .summary = "Write a spec and a small HIP program to start from",
      .options = {{.name = "DIR", .help = "Where to write them (default: .)"},
                  {.name = "--gpu",
                   .value_name = "LIST",
                   .help = std::string("The GPUs to build for (default: ") + kDefaultGpus + ")",
                   .repeats = true}},
      .examples = "  gfxstack init my-stack --gpu mi300x,7900xtx",
      .run = run,
  };
}

}  // namespace gfxstack::cli
