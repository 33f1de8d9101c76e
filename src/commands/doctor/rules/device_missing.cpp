#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {

extern const Rule device_missing{
    .id = "device-missing",
    .summary = "/dev/kfd is missing, or no GPU has a render node",
    .why = "HIP needs both. With /dev/dri alone, amd-smi lists a GPU that HIP cannot find.",
    .remedy = "pass --device /dev/kfd --device /dev/dri, or start the container with `gfxstack run`",
    .bad =
        "gpu gfx1100\n"
        "without /dev/kfd\n",
    .good = "gpu gfx1100\n",
    .check = [](const Subject& subject,
                Findings& findings) { add_faults(host::Fault::Kind::device_missing, subject, findings); },
    .properties = {.is_for_run = true},
};

}  // namespace gfxstack::doctor
