#include <fmt/core.h>

#include "base/util/cursor.hpp"
#include "base/util/text.hpp"
#include "commands/doctor/rule.hpp"

namespace gfxstack::doctor {
namespace {

constexpr std::uint64_t kPage = 4096;

std::string gib(std::uint64_t bytes) { return fmt::format("{:.1f} GiB", static_cast<double>(bytes) / util::kGiB); }

std::string limit_parameter(const Subject& subject) {
  return subject.surroundings.has_amdttm ? "amdttm.pages_limit" : "ttm.pages_limit";
}

std::string how_to_set_limit(const Subject& subject) {
  const std::string value = subject.host.ram_bytes ? std::to_string(*subject.host.ram_bytes / 4 * 3 / kPage) : "PAGES";
  return fmt::format("add {}={} to GRUB_CMDLINE_LINUX in /etc/default/grub, then: sudo update-grub && sudo reboot",
                     limit_parameter(subject), value);
}

void check_pool(const Subject& subject, const host::Gpu& gpu, Findings& findings) {
  const std::uint64_t pool = *gpu.total_bytes;
  const std::optional<std::uint64_t> ram = subject.host.ram_bytes;
  const std::string has = fmt::format("HIP's pool on {} is {}", host::describe({&gpu}), gib(pool));
  if (gpu.pool == host::Pool::carve_out) {
    if (ram && pool < *ram / 8 && subject.host.visible().size() == 1)
      findings.add(Severity::warning,
                   fmt::format("{}: the firmware's carve-out, and none of the {} of RAM", has, gib(*ram)), {&gpu},
                   "install Linux 6.10 or later, or enlarge the carve-out (UMA frame buffer) in the firmware's setup");
  } else if (gpu.carve_out_bytes && pool < *gpu.carve_out_bytes) {
    findings.add(Severity::warning,
                 fmt::format("{}, less than the carve-out of {}, which goes unused", has, gib(*gpu.carve_out_bytes)),
                 {&gpu},
                 "install Linux 6.15 or later, which takes the larger pool\nor set the carve-out to its minimum in the "
                 "firmware's setup, and raise " +
                     limit_parameter(subject));
  } else if (ram && pool > *ram) {
    findings.add(Severity::warning, fmt::format("{}, more than the {} of RAM that it comes from", has, gib(*ram)),
                 {&gpu}, how_to_set_limit(subject));
  }
}

void check_apu_memory(const Subject& subject, Findings& findings) {
  bool has_apu = false;
  for (const host::Gpu* gpu : subject.host.visible()) {
    if (!gpu->integrated || !gpu->total_bytes || gpu->pool == host::Pool::unknown) continue;
    has_apu = true;
    check_pool(subject, *gpu, findings);
  }
  const std::vector<std::string>& arguments = subject.surroundings.kernel_arguments;
  const auto is_right = [&](const std::string& argument) {
    return util::replace_all(argument, "-", "_").starts_with(limit_parameter(subject) + "=");
  };
  if (!has_apu || std::ranges::any_of(arguments, is_right)) return;
  for (const std::string& argument : arguments)
    if (util::glob_match("*ttm[._]page*limit=*", argument))
      findings.add(
          Severity::warning,
          fmt::format("the kernel ignores its parameter {}: here it is {}", argument, limit_parameter(subject)), {},
          how_to_set_limit(subject));
}

}  // namespace

extern const Rule apu_memory{
    .id = "apu-memory",
    .summary = "an integrated GPU gets far less memory than it could, or is configured with more than exists",
    .why =
        "HIP allocates from the memory that the firmware reserves for the GPU (the carve-out) or from system RAM, "
        "never from both. The kernel's version and ttm.pages_limit decide which, and how much.",
    .remedy = "use a new kernel and a small carve-out, and set ttm.pages_limit",
    .bad =
        "gpu gfx1151\n"
        "file /proc/cmdline amdttm.pages_limit=25165824\n",
    .good =
        "gpu gfx1151\n"
        "file /proc/cmdline ttm.pages_limit=25165824\n",
    .check = check_apu_memory,
};

}  // namespace gfxstack::doctor
