#include <fmt/core.h>

#include "base/util/some_of.hpp"
#include "commands/check/rule.hpp"

namespace gfxstack::check {
namespace {

void check_xnack_mode(const Subject& subject, Findings& findings) {
  for (const GpuCoverage& gpu : subject.gpus) {
    const DeviceCoverage& other = gpu.modes.back();
    if (other.verdict >= gpu.usual().verdict) continue;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < other.rows.size(); ++i)
      if (subject.code.rows()[i].counts() && other.rows[i].support < gpu.usual().rows[i].support)
        names.push_back(subject.code.rows()[i].name);
    findings
        .add(Severity::note,
             fmt::format("{} is not served with xnack {}, for lack of code in {}", gpu.gpu.target.id(),
                         other.device.target.xnack == gpu::Setting::on ? "on" : "off", util::some_of(names, 5)))
        .gpus = {gpu.gpu.target.id()};
  }
}

}  // namespace

extern const Rule xnack_mode{
    .id = "xnack-mode",
    .summary = "the code supports a GPU only in its default xnack mode",
    .why =
        "Code built for xnack- does not load when HSA_XNACK=1 turns page migration on, and code built for xnack+ does "
        "not load when it is off.",
    .remedy = "if the other mode is needed, build for the plain target, which serves both",
    .bad = "gpu gfx90a\n/opt/app/copy code=gfx90a:xnack-",
    .good = "gpu gfx90a\n/opt/app/copy code=gfx90a",
    .check = check_xnack_mode,
};

}  // namespace gfxstack::check
