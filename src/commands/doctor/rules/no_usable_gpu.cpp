#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {

extern const Rule no_usable_gpu{
    .id = "no-usable-gpu",
    .summary = "the driver is loaded, but the process gets no GPU",
    .why = "Either a device cgroup assigns every GPU to other jobs, or the driver has failed to set them up.",
    .remedy = "ask the scheduler for a GPU, or read the kernel's log",
    .bad = "driver 6.12.12\n",
    .good =
        "driver 6.12.12\n"
        "gpu gfx1100\n",
    .check = [](const Subject& subject,
                Findings& findings) { add_faults(host::Fault::Kind::no_gpu, subject, findings); },
    .properties = {.is_for_run = true},
};

}  // namespace gfxstack::doctor
