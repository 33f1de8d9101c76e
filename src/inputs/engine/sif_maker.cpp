#include "inputs/engine/sif_maker.hpp"

#include "base/util/error.hpp"
#include "inputs/engine/engine.hpp"

namespace gfxstack::engine {

SifMaker SifMaker::find() {
  for (const std::string program : {"apptainer", "singularity"}) {
    if (!util::find_program(program)) continue;
    const util::Completed answer = util::run({.argv = {program, "--version"}});
    if (answer.status != 0) throw util::Error(program + " is installed but does not work: " + complaint_of(answer));
    return SifMaker(program);
  }
  throw util::Error("a SIF needs apptainer or singularity, and neither is on the PATH",
                    "install one or load its module, or save with --output image.tar and run this where there is one:\n"
                    "  apptainer build image.sif docker-archive:image.tar");
}

void SifMaker::convert(const ImageFile& archive, const util::Path& sif, const Amend& amend) const {
  const util::Path folder = archive.path.parent_path();
  const auto build = [&](const std::vector<std::string>& arguments) {
    // Their cache would keep another copy of every layer in the home folder, and /tmp is seldom large enough.
    util::Invocation invocation{.argv = {program_, "build", "--disable-cache"}};
    invocation.argv.insert(invocation.argv.end(), arguments.begin(), arguments.end());
    if (!util::environment_variable("APPTAINER_TMPDIR") && !util::environment_variable("SINGULARITY_TMPDIR"))
      invocation.environment = {{"APPTAINER_TMPDIR", folder}, {"SINGULARITY_TMPDIR", folder}};
    run_or_throw(invocation, "make the SIF");
  };
  if (!amend) return build({sif, archive.location()});
  const util::Path root = folder / "root";
  build({"--sandbox", root, archive.location()});
  amend(root);
  build({sif, root});
}

}  // namespace gfxstack::engine
