#include "commands/doctor/subject.hpp"

#include <filesystem>

#include "base/util/lists.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::doctor {
namespace {

std::vector<std::string> injected_by_apptainer(const host::Sysroot& root) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(root.locate("/.singularity.d/libs"), error), end;
       !error && entry != end; entry.increment(error))
    names.push_back(entry->path().filename());
  std::ranges::sort(names);
  return names;
}

}  // namespace

Subject::Subject(const host::Sysroot& sysroot, host::Caller process, host::Place where, const data::DataFiles& data)
    : root(sysroot),
      caller(std::move(process)),
      place(where),
      host(host::read_host(root, caller)),
      surroundings(host::read_surroundings(root, caller)),
      faults(host::find_faults(host, caller, place)),
      cdi(read_cdi(root)),
      injected_libraries(injected_by_apptainer(root)),
      has_wsl_bridge(root.exists("/opt/rocm/lib/librocdxg.so") || root.exists("/usr/lib/librocdxg.so")),
      table(data),
      known_bad(catalogue::known_bad(data)),
      settings(catalogue::launch_settings(data)) {
  for (const host::Gpu* gpu : host.visible())
    if (const auto version = host::scheduler_firmware(root, *gpu)) scheduler_firmware[gpu->node] = *version;
  for (const catalogue::KnownBad& entry : known_bad)
    if (entry.on_host && !entry.on_host->device.empty() && root.exists(entry.on_host->device))
      devices.insert(entry.on_host->device);
  if (const host::Mount* mount = surroundings.mount_of("/dev/shm")) shared_memory_bytes = mount->size;
}

void Subject::add_image(const ScannedImage& scanned) {
  std::vector<gpu::Target> targets;
  for (const host::Gpu& gpu : host.gpus) targets.insert(targets.end(), {gpu.target, gpu.effective_target});
  image = scanned.judge(targets);
}

bool is_override(std::string_view variable) { return variable.starts_with(host::kOverride); }

void Subject::locate(report::Finding& finding, const Gpus& gpus) {
  for (const host::Gpu* gpu : gpus) util::add_once(finding.gpus, gpu->target.processor);
}

}  // namespace gfxstack::doctor
