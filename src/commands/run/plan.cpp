#include "commands/run/plan.hpp"

#include <fmt/core.h>

#include "base/util/cursor.hpp"
#include "base/util/file.hpp"
#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "commands/run/caches.hpp"
#include "inputs/host/kernel_text.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::run {
namespace {

std::string counting_to(std::size_t count) {
  Words numbers;
  for (std::size_t i = 0; i < count; ++i) util::add_once(numbers, std::to_string(i));
  return util::join(numbers, ",");
}

class Planner {
 public:
  Planner(RunRequest run_request, const doctor::Subject& subject, const Notify& notify)
      : subject_(subject),
        runner_(*subject.runner),
        notify_(notify),
        gpus_(subject.host.visible()),
        plan_{.run_request = std::move(run_request)} {
    for (const host::Gpu& gpu : subject.host.gpus)
      if (gpu.rocr_index) reachable_.push_back(&gpu);
  }

  Plan make() {
    plan_.is_slurm_task = subject_.caller.variables.contains("SLURM_JOB_ID");
    // A job's ranks reach each other's GPUs and the fabric through the host's /dev.
    if (runner_.is_apptainer()) plan_.hides_gpus = !plan_.is_slurm_task && gpus_.size() < reachable_.size();
    if (plan_.hides_gpus) std::erase_if(reachable_, [&](const host::Gpu* gpu) { return !util::has(gpus_, gpu); });
    add_devices();
    add_limits();
    add_masks();
    add_overrides();
    add_site_binds();
    add_cpus();
    plan_.secrets = add_portable_variables(plan_.run_request, subject_.settings, subject_.caller);
    // Apptainer shares the home folder, with the caches in it, unless the run is private.
    const bool shares_home = runner_.is_apptainer() && !plan_.run_request.is_private;
    if (plan_.run_request.shares_huggingface && !shares_home) add_model_cache(subject_, plan_.run_request, notify_);
    if (!plan_.run_request.is_private && !runner_.is_apptainer()) add_kernel_cache(subject_, plan_.run_request);
    if (plan_.run_request.is_private && runner_.is_apptainer()) add_variables_of_job();
    plan_.withholds_proxy =
        runner_.kind() == engine::Kind::podman &&
        std::ranges::any_of(subject_.caller.variables, [](const auto& variable) {
          return util::lower(variable.first).ends_with("_proxy") && util::contains(variable.second, "@");
        });
    return std::move(plan_);
  }

 private:
  void add_device(const host::DeviceFile& file) {
    if (!file.on_host) return;
    // A plain file under a sysroot only stands for a device, but a real one there can be given.
    std::error_code ignored;
    const std::string located = subject_.root.locate(file.path);
    const bool is_moved = !subject_.root.is_live() && std::filesystem::is_character_file(located, ignored);
    plan_.devices.push_back(is_moved ? std::filesystem::absolute(located).string() + ":" + file.path : file.path);
    if (file.group != 0 || (file.mode & 06U) != 06U) plan_.groups.insert(file.group);
  }

  void add_devices() {
    if (subject_.host.wsl) {
      add_device(subject_.host.dxg);
      plan_.run_request.variables.emplace("HSA_ENABLE_DXG_DETECTION", "1");
      add_binds(subject_.settings.wsl_binds);
    } else if (!gpus_.empty()) {
      add_device(subject_.host.kfd);
      for (const host::Gpu* gpu : reachable_) {
        add_device(gpu->render);
        if (const doctor::CdiDevice* device = doctor::cdi_device_for(gpu->render.path, subject_.cdi))
          plan_.cdi_devices.push_back(device->name);
      }
      (runner_.knows_cdi && plan_.cdi_devices.size() == reachable_.size() ? plan_.devices : plan_.cdi_devices).clear();
    }
    plan_.has_rdma = subject_.root.exists("/dev/infiniband");
    if (plan_.has_rdma) plan_.devices.emplace_back("/dev/infiniband");
    for (const host::RdmaAdapter& adapter : subject_.surroundings.adapters)
      if (adapter.verbs.group != 0) plan_.groups.insert(adapter.verbs.group);
    plan_.disables_labels = runner_.kind() == engine::Kind::podman && subject_.surroundings.selinux_denies_devices;
  }

  void add_limits() {
    const host::Surroundings& around = subject_.surroundings;
    // Half of the RAM is what the host's own has. Only what is written takes memory.
    if (!plan_.is_slurm_task) plan_.shared_memory_bytes = subject_.host.ram_bytes.value_or(32 * util::kGiB) / 2;
    // Asking for more than the engine can grant keeps the container from starting.
    if (around.may_raise_limits && !runner_.is_rootless)
      plan_.locked_bytes = host::kUnlimited;
    else if (around.locked_bytes != around.most_locked_bytes)
      plan_.locked_bytes = around.most_locked_bytes;
  }

  bool would_inherit(const std::string& name) const {
    return (subject_.image && subject_.image->variables.contains(name)) ||
           (runner_.is_apptainer() && std::getenv(name.c_str()) != nullptr);
  }

  // Inside, GPUs count from 0 in KFD's order, so the host's masks would choose others.
  void add_masks() {
    doctor::Variables& variables = plan_.run_request.variables;
    if (subject_.host.wsl) {
      for (const auto& [name, value] : subject_.caller.variables)
        if (host::is_mask(name) || doctor::is_override(name)) variables[name] = value;
      return;
    }
    std::erase_if(variables, [](const auto& variable) {
      return host::is_mask(variable.first) || doctor::is_override(variable.first);
    });
    std::erase_if(plan_.run_request.forwarded,
                  [](const std::string& name) { return host::is_mask(name) || doctor::is_override(name); });
    if (gpus_.empty()) return;
    Words positions;
    for (const host::Gpu* gpu : gpus_)
      util::add_once(positions, std::to_string(std::ranges::find(reachable_, gpu) - reachable_.begin()));
    if (gpus_ != reachable_ || would_inherit(host::kRocrMask)) variables[host::kRocrMask] = util::join(positions, ",");
    for (const char* mask : {host::kHipMask, host::kCudaMask, host::kOpenClMask})
      if (would_inherit(mask)) variables[mask] = counting_to(gpus_.size());
    // Ray refuses to start with ROCr's mask alone.
    if (variables.contains(host::kRocrMask)) variables[host::kHipMask] = counting_to(gpus_.size());
  }

  // One for a single GPU is numbered among the nodes that the container can use.
  void add_overrides() {
    for (const host::Gpu* gpu : gpus_) {
      if (gpu->override_variable.empty() || subject_.baked.contains(gpu->override_variable)) continue;
      const auto position = static_cast<unsigned>(std::ranges::find(reachable_, gpu) - reachable_.begin());
      const std::string name =
          gpu->override_variable == host::kOverride
              ? host::kOverride
              : fmt::format("{}_{}", host::kOverride, *gpu->override_index - *gpu->rocr_index + position);
      plan_.run_request.variables[name] = *subject_.caller.variable(gpu->override_variable);
    }
    for (const std::string& name : subject_.settings.gpu_settings)
      if (const auto value = subject_.caller.variable(name); value && !subject_.baked.contains(name))
        plan_.run_request.variables.emplace(name, *value);
    for (const auto& [name, value] : host::Caller::this_process().variables)
      if (runner_.is_apptainer() && doctor::is_override(name) && !plan_.run_request.variables.contains(name))
        plan_.unset.push_back(name);
  }

  void add_binds(const std::vector<catalogue::Bind>& binds) {
    for (const catalogue::Bind& bind : binds)
      if (subject_.root.exists(bind.source)) plan_.run_request.binds.push_back(bind);
  }

  // With a clean environment, Apptainer passes on only what it is given by value.
  void add_variables_of_job() {
    RunRequest& run_request = plan_.run_request;
    const catalogue::LaunchSettings& settings = subject_.settings;
    for (const auto& [name, value] : host::Caller::this_process().variables) {
      const bool is_asked_for = util::has(run_request.forwarded, name);
      const bool is_needed =
          util::matches_any(settings.job_variables, name) && !settings.secrets.is_secret(name, value);
      if ((is_asked_for || is_needed) && run_request.variables.emplace(name, value).second && is_asked_for)
        plan_.secrets.push_back(name);
    }
  }

  void add_site_binds() {
    if (plan_.run_request.site) add_binds(plan_.run_request.site->binds);
  }

  void add_cpus() {
    const std::optional<catalogue::Site>& site = plan_.run_request.site;
    const bool by_site = site && site->cpus.size() == subject_.host.gpus.size();
    if (gpus_.empty() || (!by_site && !plan_.run_request.binds_cpus)) return;
    const std::set<unsigned>& allowed = subject_.surroundings.cpus;
    std::set<unsigned> cpus;
    for (const host::Gpu* gpu : gpus_)
      cpus.merge(host::parse_cpu_list(by_site ? site->cpus[static_cast<std::size_t>(gpu - subject_.host.gpus.data())]
                                              : gpu->cpu_list));
    if (!allowed.empty()) std::erase_if(cpus, [&](unsigned cpu) { return !allowed.contains(cpu); });
    if (cpus.empty())
      notify_("no CPUs are bound: this process has none that is near its GPUs; under Slurm, try srun --cpu-bind=none");
    plan_.cpus = host::cpu_list_text(cpus);
  }

  const doctor::Subject& subject_;
  const engine::Runner& runner_;
  const Notify& notify_;
  doctor::Gpus gpus_;       // in HIP's order
  doctor::Gpus reachable_;  // whose render nodes the container has, in KFD's order
  Plan plan_;
};

}  // namespace

bool is_root(const std::string& user) {
  const std::string id = user.substr(0, user.find(':'));
  return id.empty() || id == "0" || id == "root";
}

Plan make_plan(RunRequest run_request, const doctor::Subject& subject, const Notify& notify) {
  return Planner(std::move(run_request), subject, notify).make();
}

Words add_portable_variables(RunRequest& run_request, const catalogue::LaunchSettings& settings,
                             const host::Caller& caller) {
  if (run_request.site) {
    const std::string user = caller.variable("USER").value_or(std::to_string(caller.uid));
    for (const auto& [name, value] : run_request.site->variables)
      run_request.variables.emplace(
          name, caller.variable(name).value_or(util::replace_all(value, catalogue::kUserPlaceholder, user)));
  }
  for (const std::string& name : settings.huggingface_variables)
    if (run_request.shares_huggingface && caller.variables.contains(name)) util::add_once(run_request.forwarded, name);
  std::erase_if(run_request.forwarded, [&](const std::string& name) { return run_request.variables.contains(name); });
  Words secrets;
  for (const auto& [name, value] : run_request.variables)
    if (settings.secrets.is_secret(name, value)) secrets.push_back(name);
  return secrets;
}

}  // namespace gfxstack::run
