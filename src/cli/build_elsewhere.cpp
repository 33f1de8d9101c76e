#include "cli/build_elsewhere.hpp"

#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/render/shell.hpp"

namespace gfxstack::cli {

std::string how_to_build_elsewhere(const Arguments& arguments, const spec::Spec& spec) {
  std::vector<std::string> words = arguments.all("SPEC");
  for (const std::string option : {"--variant", "--gpu", "--data-dir"})
    for (const std::string& value : arguments.all(option)) words.insert(words.end(), {option, value});
  if (arguments.has("--locked")) words.emplace_back("--locked");
  return fmt::format(
      "or build on another machine. Here, write the build context:\n"
      "  gfxstack render {0}--output context\n"
      "Copy that folder. There, run the mmdebstrap command that render printed, if it printed one, and then:\n"
      "  docker build --file context/Containerfile --tag {1} context\n"
      "  docker save --output {2}.tar {1}\n"
      "podman takes the same words. Copy the archive back, check it, and for a cluster make a SIF of it:\n"
      "  gfxstack check {2}.tar --config {3}\n"
      "  apptainer build {2}.sif docker-archive:{2}.tar\n"
      "A machine that has Docker but is too small can leave the work to a BuildKit server:\n"
      "  docker buildx create --name big --driver remote tcp://HOST:PORT\n"
      "  gfxstack build {0}--builder big",
      words.empty() ? "" : render::shell_command(words) + " ", spec.name, util::base_name(spec.name),
      util::shell_quote(spec.file.string()));
}

}  // namespace gfxstack::cli
