#include <algorithm>
#include <map>
#include <set>
#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_fakes(const Subject& subject, Findings& findings) {
  if (!subject.trace.is_shipped) return;
  std::vector<Placement> changes = subject.files.placements;
  for (const dockerfile::Write& write : subject.trace.writes) changes.push_back({write.path, "", write.span});
  for (const Removal& removal : subject.files.removals)
    if (!removal.is_inside) changes.push_back({"", removal.pattern, removal.span});
  // A copy of the real program may be kept under any name, or in any folder.
  std::set<std::string> saved;
  for (const Placement& change : changes)
    if (util::has(subject.knowledge.facts.detectors, util::base_name(change.from)) &&
        util::contains(change.from, "/bin/") && !change.path.empty())
      saved.insert(change.path);
  std::erase_if(changes, [&](const Placement& change) {
    return !util::has(subject.knowledge.facts.detectors,
                      util::base_name(change.path.empty() ? change.from : change.path));
  });
  // Loops apart, the order of the text is that of the build.
  std::ranges::stable_sort(changes, {}, [](const Placement& change) { return change.span.begin; });
  std::map<std::string, Span> fakes;
  for (const Placement& change : changes) {
    const std::string_view name = util::base_name(change.path);
    const bool is_real = util::base_name(change.from).starts_with(name) &&
                         (change.from.starts_with('/') || change.is_link) && !util::contains(change.from, "fake");
    if (change.path.empty() || is_real || saved.contains(change.from))
      fakes.erase(change.path.empty() ? change.from : change.path);
    else if (util::contains(change.path, "/bin/"))
      fakes.emplace(change.path, change.span);
  }
  for (const auto& [path, span] : fakes)
    findings.add(Severity::warning, shown(util::base_name(path)) + " is replaced, and is never put back", span);
}

}  // namespace

extern const Rule fake_gpu_detection{
    .id = "fake-gpu-detection",
    .summary = "rocminfo or another GPU detection program is permanently replaced",
    .why =
        "A fake lets a build pass its GPU detection. If it stays in the image, every just-in-time compiler is told the "
        "same GPU on every host.",
    .remedy = "name the GPUs in the build's own variable, or put the real program back in the same step",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN echo \"echo gfx90a\" > /opt/rocm/bin/rocm_agent_enumerator\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN cd /opt/rocm/bin && mv rocminfo rocminfo.real && echo \"echo gfx90a\" > rocminfo && "
        "mv rocminfo.real rocminfo\n",
    .check = check_fakes,
    .properties = {.reads_history = true},
};

}  // namespace gfxstack::lint
