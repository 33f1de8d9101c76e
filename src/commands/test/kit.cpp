#include "commands/test/kit.hpp"

#include <algorithm>
#include "base/util/error.hpp"
#include "base/util/lists.hpp"
#include "base/util/parallel.hpp"
#include "commands/test/records.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/sysroot.hpp"

namespace gfxstack::test {
namespace {

// A worker ends when it has grown to about half of this, and one bundle can add the rest.
constexpr std::uint64_t kBytesOfAWorker = std::uint64_t{2} << 30U;

std::size_t worker_count() {
  const std::optional<std::uint64_t> spare =
      host::meminfo_bytes(host::Sysroot().read("/proc/meminfo").text, "MemAvailable");
  return std::clamp<std::size_t>(spare.value_or(kBytesOfAWorker) / kBytesOfAWorker, 1, util::usable_cores());
}

Card control_for(const Card& card, const Settings& settings, const data::DataFiles& data) {
  for (const gpu::Gpu& gpu : gpu::Table(data).resolve(settings.control_gpus))
    if (const std::optional<Card> control = card_for(gpu, 1, std::nullopt, data);
        control && gpu.target.processor != card.target.processor)
      return *control;
  throw util::Error("stand-in.toml names no control GPU for " + card.target.processor);
}

std::string plan_text(const Request& request, const Settings& settings, const Card& card,
                      const std::vector<RuntimeProbe>& probes, const std::vector<Job>& jobs,
                      const util::Path& scratch) {
  std::string text = encode({"setting", "work", request.place.work_folder(scratch)}) +
                     encode({"setting", "seconds", std::to_string(request.time_limit.count())}) +
                     encode({"setting", "workers", std::to_string(worker_count())}) +
                     encode({"setting", "port", std::to_string(request.port)}) +
                     encode({"setting", "ready-path", request.ready_path});
  std::map<std::string, std::string> variables = settings.variables;
  if (card.target.xnack != gpu::Setting::any)
    variables["HSA_XNACK"] = card.target.xnack == gpu::Setting::on ? "1" : "0";
  for (const std::string& name : request.place.engine.empty() ? settings.throwaway_folders : Words())
    variables[name] = scratch / name;
  for (const auto& [name, value] : request.variables) variables[name] = value;
  for (const auto& [name, value] : variables) text += encode({"variable", name, value});
  const auto add = [&](Record record, const Words& argv) {
    util::append(record, argv);
    text += encode(record);
  };
  for (const RuntimeProbe& probe : probes) add({"runtime", probe.library}, probe.argv);
  for (const Job& job : jobs)
    add({job.kind == Job::Kind::command     ? "command"
         : job.kind == Job::Kind::framework ? "framework"
                                            : "sweep"},
        job.argv);
  return text;
}

}  // namespace

void write_kit(const Request& request, const Settings& settings, const Card& card,
               const std::vector<RuntimeProbe>& probes, const std::vector<Job>& jobs, const util::Path& kit,
               const util::Path& scratch) {
  namespace fs = std::filesystem;
  // The loader ends a path in LD_PRELOAD at a blank or a colon, and engines end that of a volume at a colon or a comma.
  if (kit.string().find_first_of(request.place.engine.empty() ? " :" : ":,") != std::string::npos)
    throw util::Error("the stand-in cannot be loaded from " + kit.string(),
                      "set XDG_CACHE_HOME to a folder whose path has no special characters");
  write_tree(card, kit / "tree");
  write_tree(control_for(card, settings, request.data), kit / "control");
  util::write_file(kit / "supervisor", request.programs.supervisor);
  util::write_file(kit / "driver.so", request.programs.driver);
  util::write_file(kit / "sweep.so", request.programs.sweep);
  util::write_file(kit / "empty", request.programs.empty);
  util::write_file(kit / "plan", plan_text(request, settings, card, probes, jobs, scratch));
  // The folder above is private, so this opens the plan's variables to the container and to nobody else.
  fs::permissions(kit, static_cast<fs::perms>(0755));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(kit))
    if (!entry.is_symlink()) fs::permissions(entry, static_cast<fs::perms>(0755));
}

}  // namespace gfxstack::test
