#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

void check_permission(const Subject& subject, Findings& findings) {
  const bool is_denied = std::ranges::count(subject.faults, host::Fault::Kind::device_denied, &host::Fault::kind) > 0;
  if (!is_denied || !subject.container || subject.container->group_names.empty())
    return add_faults(host::Fault::Kind::device_denied, subject, findings);
  for (const host::Fault& fault : subject.faults)
    if (fault.kind == host::Fault::Kind::device_denied)
      findings.add(Severity::error, fault.message, {},
                   fault.help + "\n" + util::join_words(subject.container->group_names, "and") +
                       ", given by name, got the image's group ids and not the host's");
}

}  // namespace

extern const Rule device_denied{
    .id = "device-denied",
    .summary = "the process has no permission to open /dev/kfd or a render node",
    .why =
        "One render node without permission keeps HIP from starting, even if a *_VISIBLE_DEVICES variable hides that "
        "GPU. A group given by name is looked up in the image, whose group ids differ from the host's.",
    .remedy = "join the devices' group; for a container, add it by number, or on rootless Podman as keep-groups",
    .bad =
        "gpu gfx1100\n"
        "user 1000\n"
        "mode /dev/kfd 660\n",
    .good =
        "gpu gfx1100\n"
        "user 1000\n"
        "mode /dev/kfd 666\n",
    .check = check_permission,
    .properties = {.is_for_run = true},
};

}  // namespace gfxstack::doctor
