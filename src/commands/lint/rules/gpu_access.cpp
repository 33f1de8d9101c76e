// How the image finds and opens the GPU.

#include <algorithm>
#include <map>

#include "base/util/text.hpp"
#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_fakes(const Subject& subject, Faults& faults) {
  if (!subject.trace.is_shipped) return;
  std::vector<Placement> changes = subject.files.placements;
  for (const dockerfile::Write& write : subject.trace.writes) changes.push_back({write.path, "", write.span});
  for (const Removal& removal : subject.files.removals)
    if (!removal.is_inside) changes.push_back({"", removal.pattern, removal.span});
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
    if (change.path.empty() || is_real)
      fakes.erase(change.path.empty() ? change.from : change.path);
    else if (util::contains(change.path, "/bin/"))
      fakes.emplace(change.path, change.span);
  }
  for (const auto& [path, span] : fakes)
    faults.push_back({Severity::warning, span, shown(util::base_name(path)) + " is replaced, and is never put back"});
}

void check_groups(const Subject& subject, Faults& faults) {
  if (!subject.trace.is_shipped || !subject.is_for_rocm) return;
  const std::string help = "start it with `gfxstack run`, or with --group-add $(stat -c %g /dev/kfd)";
  bool gives_access = false;
  for (const Command& command : subject.trace.commands) {
    const bool names_group = mentions(command, "render") || mentions(command, "video");
    if (is_one_of(command.program, {"useradd", "usermod", "adduser", "gpasswd"}) && names_group) gives_access = true;
    if (is_one_of(command.program, {"groupadd", "groupmod", "addgroup"}) && mentions(command, "render") &&
        Options(arguments_of(command), {"-g", "--gid"}).has({"-g", "--gid"}))
      faults.push_back({Severity::note, command.span, "the render group has another number on other hosts", help});
  }
  const dockerfile::Step* user = nullptr;
  for (const dockerfile::Step& step : subject.trace.steps) {
    if (step.keyword == "USER" && !step.words.empty()) user = &step;
    if (step.keyword == "ENTRYPOINT") gives_access = true;
  }
  if (user == nullptr || gives_access) return;
  const std::string name = user->words[0].text.substr(0, user->words[0].text.find(':'));
  if (is_known(name) && name != "root" && name != "0")
    faults.push_back(
        {Severity::note, user->span, "nothing gives the user " + shown(name) + " access to the GPU's devices", help});
}

}  // namespace

extern const Rule fake_gpu_detection{
    .entry = {.id = "fake-gpu-detection",
              .summary = "rocminfo or another program that names the GPU is replaced for good",
              .why = "A fake gets a build past its look for a GPU. Left in the image, it tells every compiler that "
                     "works at run time the same GPU on every host.",
              .remedy = "name the GPUs in the build's own variable, or put the real program back in the same step",
              .bad_recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                            "RUN echo \"echo gfx90a\" > /opt/rocm/bin/rocm_agent_enumerator\n",
              .good_recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                             "RUN cd /opt/rocm/bin && mv rocminfo rocminfo.real && echo \"echo gfx90a\" > rocminfo && "
                             "mv rocminfo.real rocminfo\n"},
    .check = check_fakes,
    .reads_history = true,
};

extern const Rule device_group{
    .entry = {.id = "device-group",
              .summary = "the render group has a fixed number, or the image's user has no group for the GPU",
              .why = "The devices belong to a group of the host, whose number differs from one host to the next. Only "
                     "the launch can know it.",
              .remedy = "pass the group by number when starting the container",
              .bad_recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                            "RUN groupadd -g 109 render\n",
              .good_recipe = "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
                             "RUN groupadd render\n"},
    .check = check_groups,
};

}  // namespace gfxstack::lint
