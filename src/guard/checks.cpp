#include "guard/checks.hpp"

#include <glob.h>

#include <algorithm>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "domain/gpu/override.hpp"
#include "inputs/host/overrides.hpp"

namespace gfxstack::guard {
namespace {

using host::Gpu;
using Texts = std::vector<std::string>;

class Examination {
 public:
  Examination(const host::Sysroot& root, host::Caller caller, const host::GuardFacts& facts)
      : root_(root), caller_(std::move(caller)), facts_(facts), host_(host::read_host(root_, caller_)) {}

  Verdict run() {
    drop_harmful_overrides();
    util::append(verdict_.faults, host::find_faults(host_, caller_, host::place_of(root_, caller_)));
    const std::string torch = facts_.has_torch ? find_torch() : "";
    if (!torch.empty()) examine_torch(torch);
    if (host_.wsl) prepare_wsl(torch);
    examine_targets();
    return std::move(verdict_);
  }

 private:
  void add(bool is_fatal, std::string message, std::string help) {
    verdict_.faults.push_back({.is_fatal = is_fatal, .message = std::move(message), .help = std::move(help)});
  }

  // The first path that matches, as the container names it.
  std::string first_match(const std::string& pattern) const {
    glob_t found{};
    const bool any = glob(root_.locate(pattern).c_str(), 0, nullptr, &found) == 0;
    std::string path = any ? std::string(found.gl_pathv[0]).substr(root_.folder().size()) : "";
    globfree(&found);
    return path;
  }

  bool serves(const gpu::Target& device) const {
    return std::ranges::any_of(facts_.targets, [&](const std::string& id) {
      const auto code = gpu::Target::parse(id);
      return code && code->processor == device.processor && gpu::features_agree(*code, device);
    });
  }

  gpu::OverrideEffect override_effect(const Gpu& gpu) const {
    return gpu::judge_override(gpu.target.processor, gpu.effective_target.processor, serves(gpu.target),
                               serves(gpu.effective_target));
  }

  // An override is harmful if it is empty, or if it keeps GPUs for which the image was built from code that they can
  // run.
  void drop_harmful_overrides() {
    std::map<std::string, bool> is_harmful;
    for (const Gpu& gpu : host_.gpus) {
      if (gpu.override_variable.empty() || (!gpu.hip_index && gpu.hidden != host::Hidden::runtime_fails)) continue;
      const bool harms = caller_.variable(gpu.override_variable) == "" ||
                         override_effect(gpu) == gpu::OverrideEffect::loses_code ||
                         (serves(gpu.target) && override_effect(gpu) == gpu::OverrideEffect::other_generation);
      is_harmful.try_emplace(gpu.override_variable, true).first->second &= harms;
    }
    for (const auto& [name, harms] : is_harmful) {
      if (!harms) continue;
      add(false,
          name + "=" + util::shell_quote(*caller_.variable(name)) +
              " would keep the GPU from this image's code, so it is unset",
          "start the container without it");
      verdict_.changes[name] = std::nullopt;
      caller_.variables.erase(name);
    }
    if (!verdict_.changes.empty()) host_ = host::read_host(root_, caller_);
  }

  // That of the first Python on PATH. It is looked for now, since a later layer may have replaced it.
  std::string find_torch() const {
    const std::string path = caller_.variable("PATH").value_or("");
    for (const std::string_view folder : util::split(path, ":")) {
      if (!root_.exists(std::string(folder) + "/python3")) continue;
      const std::string prefix(util::parent_path(folder));
      for (const std::string& place : {prefix + "/local", prefix})
        if (const std::string file = first_match(place + "/lib*/python3*/*-packages/torch/version.py"); !file.empty())
          return std::string(util::parent_path(file));
      break;
    }
    return "";
  }

  void examine_torch(const std::string& torch) {
    const host::FileText file = root_.read(torch + "/version.py");
    const std::vector<std::string_view> lines = util::split(file.text, "\n");
    const auto names_hip = [](std::string_view line) {
      return (line.starts_with("hip ") || line.starts_with("hip:")) && !util::trim(line).ends_with("None");
    };
    if (file.error == 0 && std::ranges::none_of(lines, names_hip))
      add(true, torch + " is not a ROCm build; something has replaced it since the image was built",
          "add packages to the spec, and not with a later `pip install`; `gfxstack check IMAGE` names the layer");
  }

  void prepare_wsl(const std::string& torch) {
    const std::string search = caller_.variable("LD_LIBRARY_PATH").value_or("") +
                               ":/usr/lib:/usr/lib64:/usr/lib/x86_64-linux-gnu:/usr/local/lib:/opt/rocm*/lib" +
                               (torch.empty() ? "" : ":" + torch + "/lib:" + torch + "/../_rocm_sdk_core/lib");
    const auto has_bridge = [&](std::string_view folder) {
      return !first_match(std::string(folder) + "/librocdxg.so*").empty();
    };
    if (std::ranges::none_of(util::split(search, ":"), has_bridge))
      add(true, "this is WSL, and librocdxg, through which ROCm reaches the GPU there, is not in the container",
          "start it with `gfxstack run`, or add -v /opt/rocm/lib/librocdxg.so:/usr/lib/librocdxg.so:ro -v "
          "/usr/lib/wsl/lib/libdxcore.so:/usr/lib/libdxcore.so:ro");
    if (!caller_.variables.contains("HSA_ENABLE_DXG_DETECTION")) verdict_.changes["HSA_ENABLE_DXG_DETECTION"] = "1";
    if (!torch.empty() && !first_match(torch + "/lib/librocprofiler-sdk*").empty())
      add(true, "this torch brings librocprofiler-sdk, which aborts as it starts under WSL",
          "build the image with AMD's wheels for the GPU's family, or with a torch before 2.12");
  }

  std::string how_to_serve(const Gpu& gpu, const std::vector<const Gpu*>& served) const {
    if (!served.empty()) return host::command_to_keep(host_, served);
    if (const auto other = facts_.stand_ins.find(gpu.target.processor); other != facts_.stand_ins.end())
      return "it can run the code for " + other->second + ": start the container with --env " + host::kOverride + "=" +
             host::override_for(other->second);
    return "build the image again with --gpu " + gpu.target.processor;
  }

  void examine_targets() {
    std::vector<const Gpu*> served;
    std::map<std::string, std::vector<const Gpu*>> others;
    for (const Gpu* gpu : host_.visible()) {
      verdict_.gpus.push_back(host::describe({gpu}));
      const bool is_good = serves(gpu->effective_target) &&
                           override_effect(*gpu) != gpu::OverrideEffect::other_generation &&
                           !facts_.refusals.contains(gpu->target.processor);
      (is_good ? served : others[gpu->target.processor]).push_back(gpu);
    }
    for (const auto& [processor, gpus] : others) {
      if (const auto refusal = facts_.refusals.find(processor); refusal != facts_.refusals.end())
        add(true, refusal->second, served.empty() ? "use another GPU" : host::command_to_keep(host_, served));
      else if (!facts_.targets.empty())
        add(false,
            "the image was built for " + util::join_words(facts_.targets, "and") + ", not for " + host::describe(gpus),
            how_to_serve(*gpus[0], served));
    }
  }

  const host::Sysroot& root_;
  host::Caller caller_;
  const host::GuardFacts& facts_;
  host::Host host_;
  Verdict verdict_;
};

}  // namespace

Verdict examine(const host::Sysroot& root, host::Caller caller, const host::GuardFacts& facts) {
  return Examination(root, std::move(caller), facts).run();
}

}  // namespace gfxstack::guard
