#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

void check_masks(const Subject& subject, Findings& findings) {
  add_faults(host::Fault::Kind::mask, subject, findings);
  const std::vector<host::Mask>& masks = subject.host.masks;
  for (const host::Mask& mask : masks) {
    const bool is_repeated =
        std::ranges::any_of(masks, [&](const host::Mask& other) { return other.applied && other.value == mask.value; });
    if (mask.applied || is_repeated || mask.value == "\"\"") continue;
    findings.add(
        Severity::warning,
        mask.variable + " is set, but " +
            (mask.variable == host::kOpenClMask ? "only OpenCL reads it" : "HIP reads HIP_VISIBLE_DEVICES instead"),
        {},
        variable_help(subject,
                      "unset " + mask.variable + "\nor: export " + host::kHipMask + "=" + util::shell_quote(mask.value),
                      mask.variable));
  }
}

}  // namespace

extern const Rule bad_mask{
    .id = "bad-mask",
    .summary = "a *_VISIBLE_DEVICES variable hides GPUs by mistake, or is ignored",
    .why =
        "The runtime silently stops at the first entry that it cannot use. ROCR_VISIBLE_DEVICES renumbers the GPUs, "
        "and HIP_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES then counts among those that are left.",
    .remedy = "set only one of these variables",
    .bad =
        "gpu gfx1100\n"
        "env HIP_VISIBLE_DEVICES=1\n",
    .good =
        "gpu gfx1100\n"
        "env HIP_VISIBLE_DEVICES=0\n",
    .check = check_masks,
    .properties = {.is_for_run = true},
};

}  // namespace gfxstack::doctor
