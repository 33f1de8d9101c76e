#include "commands/lint/rule.hpp"

namespace gfxstack::lint {
namespace {

void check_groups(const Subject& subject, Findings& findings) {
  if (!subject.trace.is_shipped || !subject.is_for_rocm) return;
  const std::string help = "start it with `gfxstack run`, or with --group-add $(stat -c %g /dev/kfd)";
  bool gives_access = false;
  for (const Command& command : subject.trace.commands) {
    const bool names_group = mentions(command, "render") || mentions(command, "video");
    if (is_one_of(command.program, {"useradd", "usermod", "adduser", "gpasswd"}) && names_group) gives_access = true;
    if (is_one_of(command.program, {"groupadd", "groupmod", "addgroup"}) && mentions(command, "render") &&
        Options(arguments_of(command), {"-g", "--gid"}).has({"-g", "--gid"}))
      findings.add(Severity::note, "the render group has a different id on other hosts", command.span, help);
  }
  const dockerfile::Step* user = nullptr;
  for (const dockerfile::Step& step : subject.trace.steps) {
    if (step.keyword == "USER" && !step.words.empty()) user = &step;
    if (step.keyword == "ENTRYPOINT") gives_access = true;
  }
  if (user == nullptr || gives_access) return;
  const std::string name = user->words[0].text.substr(0, user->words[0].text.find(':'));
  if (is_known(name) && name != "root" && name != "0")
    findings.add(Severity::note, "nothing gives the user " + shown(name) + " access to the GPU's devices", user->span,
                 help);
}

}  // namespace

extern const Rule device_group{
    .id = "device-group",
    .summary = "the render group has a hard-coded id, or the image's user is in no group that can open the GPU",
    .why =
        "The GPU's device files belong to a group on the host, whose id differs from one host to the next. That id is "
        "known only when the container starts.",
    .remedy = "pass the group's numeric id when starting the container",
    .bad =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN groupadd -g 109 render\n",
    .good =
        "FROM rocm/dev-ubuntu-24.04:7.2.4\n"
        "RUN groupadd render\n",
    .check = check_groups,
};

}  // namespace gfxstack::lint
