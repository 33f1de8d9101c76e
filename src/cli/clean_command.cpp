#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "commands/clean/clean.hpp"
#include "inputs/engine/engine.hpp"

namespace gfxstack::cli {
namespace {

std::vector<clean::Leftover> find_leftovers(const Arguments& arguments) {
  if (const auto wanted = arguments.one("--engine")) return clean::leftover_images(engine::Engine::find(wanted).name());
  std::vector<clean::Leftover> leftovers;
  for (const std::string& name : engine::Engine::names()) {
    // Buildah and Podman share one store.
    if (!util::find_program(name) || (name == "podman" && !leftovers.empty())) continue;
    try {
      util::append(leftovers, clean::leftover_images(name));
    } catch (const util::Error& error) {
      print_progress(std::string("warning: ") + error.what());
    }
  }
  return leftovers;
}

int run_clean_command(const Arguments& arguments) {
  std::vector<clean::Leftover> leftovers = find_leftovers(arguments);
  util::append(leftovers, clean::cache_folders());
  if (leftovers.empty()) print_result("there is nothing to remove\n");
  int status = kExitPassed;
  for (const clean::Leftover& each : leftovers) {
    try {
      if (!arguments.has("--dry-run")) clean::remove(each);
      print_result(fmt::format("{} {} ({})\n", arguments.has("--dry-run") ? "would remove" : "removed",
                               util::printable(each.name),
                               each.engine.empty() ? util::human_bytes(each.bytes) : "an image in " + each.engine));
    } catch (const util::Error& error) {
      print_progress(std::string("error: ") + error.what());
      status = kExitNotDone;
    }
  }
  return status;
}

}  // namespace

Command clean_command() {
  return {.name = "clean",
          .summary = "Remove untagged and failed images left by earlier builds, and gfxstack's caches",
          .options = {{.name = "--engine",
                       .value_name = "NAME",
                       .help = "Remove only this engine's images (default: every installed engine)",
                       .choices = engine::Engine::names()},
                      {.name = "--dry-run", .help = "List what would be removed, without removing it"}},
          .examples = "  gfxstack clean --dry-run",
          .run = run_clean_command};
}

}  // namespace gfxstack::cli
