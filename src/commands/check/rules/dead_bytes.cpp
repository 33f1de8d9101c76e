#include <fmt/core.h>

#include "base/util/text.hpp"
#include "commands/check/rule.hpp"
#include "commands/check/size.hpp"

namespace gfxstack::check {
namespace {

using util::human_bytes;

constexpr std::size_t kCausesShown = 3;
constexpr std::size_t kLongestStep = 60;

std::string layer_name(const report::Size& size, std::size_t number) {
  const std::string step = util::one_line(size.layers[number - 1].step, kLongestStep);
  return step.empty() ? fmt::format("layer {}", number) : fmt::format("layer {} ({})", number, step);
}

void check_dead_bytes(const Subject& subject, Findings& findings) {
  const report::Size& size = subject.size;
  if (!subject.inventory.artifact().is_image || !is_worth_saving(size.dead_bytes, size)) return;
  // The largest cause stands for the rest, if none is large on its own.
  for (std::size_t i = 0; i < std::min(size.dead.size(), kCausesShown); ++i) {
    const report::DeadBytes& dead = size.dead[i];
    if (i > 0 && !is_worth_saving(dead.bytes, size)) break;
    Finding& finding = findings.add(
        Severity::warning,
        fmt::format("{} that layer {} wrote, mostly in {}, is hidden by {} but still shipped", human_bytes(dead.bytes),
                    dead.written_by, dead.folder, layer_name(size, dead.hidden_by)));
    finding.paths = {dead.folder};
    finding.layer = dead.written_by;
    finding.step = size.layers[dead.written_by - 1].step;
  }
}

}  // namespace

extern const Rule dead_bytes{
    .id = "dead-bytes",
    .summary = "a later layer deletes or replaces what an earlier one wrote",
    .why =
        "A layer cannot remove data from an earlier one. The hidden files are still pushed, pulled and stored, "
        "although no container can see them.",
    .remedy =
        "install it once, or delete it in the step that writes it; `gfxstack slim` drops it from a finished image",
    .bad =
        "/opt/venv/libbig.so size=900000000\nlayer RUN pip install --force-reinstall big\n/opt/venv/libbig.so "
        "size=900000000",
    .good = "/opt/venv/libbig.so size=900000000\nlayer RUN pip install other\n/opt/venv/libother.so size=900000000",
    .check = check_dead_bytes,
};

}  // namespace gfxstack::check
