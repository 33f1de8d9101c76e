#include <unistd.h>

#include <cstdio>

#include "base/util/lists.hpp"
#include "base/util/process.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/host_options.hpp"
#include "cli/output.hpp"
#include "cli/progress.hpp"
#include "cli/run_options.hpp"
#include "commands/check/check.hpp"
#include "commands/doctor/rule.hpp"
#include "commands/run/command_line.hpp"
#include "commands/run/manifests.hpp"
#include "commands/run/runnable.hpp"
#include "inputs/engine/image_store.hpp"
#include "inputs/engine/location.hpp"

namespace gfxstack::cli {
namespace {

using util::Value;
using Scan = std::unique_ptr<doctor::ScannedImage>;

void note(std::string_view text) { print_progress("gfxstack: " + std::string(text)); }

bool only_prints(const Arguments& arguments) { return arguments.has("--print") || arguments.has("--as"); }

void require_startable(const run::Runnable& runnable) {
  const engine::Runner& runner = runnable.runner;
  if (!runner.is_installed)
    throw util::Error(runner.name + " is not installed",
                      "install Docker, Podman or Apptainer; --print shows the command");
  if (!runner.fault.empty())
    throw util::Error(runner.name + " does not work: " + runner.fault, "`gfxstack doctor` may say why");
  if (!runnable.obstacle.empty()) throw util::Error("cannot start " + runnable.name, runnable.obstacle);
}

// Reading it in its registry would download it twice.
void pull(const run::Runnable& runnable) {
  const util::Invocation invocation{.argv = {runnable.runner.name, "pull", runnable.name}, .merge_errors = true};
  if (util::run_by_line(invocation, print_progress) != 0)
    throw util::Error(runnable.runner.name + " could not pull " + runnable.name);
}

// Null if it is not to be read, or for --print cannot be.
Scan scan(const run::Runnable& runnable, check::Request& request, const Arguments& arguments) {
  if (arguments.has("--force")) return nullptr;
  request.artifacts = {runnable.location};
  if (!runnable.is_here && only_prints(arguments)) {
    note(runnable.name + " is not on this machine, so its GPU code was not read");
    return nullptr;
  }
  if (!runnable.is_here && !runnable.runner.is_apptainer()) pull(runnable);
  try {
    return scan_with_progress(request, arguments);
  } catch (const util::Error& error) {
    if (!only_prints(arguments))
      throw util::Error(error.what(), error.help() + "\n--force starts it without checking it");
    note(std::string("its GPU code was not read: ") + error.what());
    return nullptr;
  }
}

// Returns whether it may start. A refusal's findings are its result; otherwise they only accompany it.
bool accept(std::vector<report::Finding> findings, const Arguments& arguments) {
  report::apply_ignores(accepted_by(arguments, {}).ignores, whole_manual(), report::today(), findings);
  std::erase_if(findings, [](const report::Finding& finding) {
    return finding.severity == report::Severity::note || !finding.counts();
  });
  const bool is_refused = report::fails(findings) && !arguments.has("--force");
  if (!findings.empty()) std::fputs(report::to_text(findings, {}).c_str(), stderr);
  if (!is_refused) return true;
  note("refused to start; pass --ignore RULE to accept one finding, or --force to start anyway");
  if (arguments.one("--format") == "json")
    print_result(
        util::to_json(Value::Object{{"schema", 1}, {"argv", Value()}, {"findings", report::to_value(findings)}}) +
        "\n");
  return false;
}

doctor::Subject subject_for(const run::Runnable& runnable, host::Caller caller, const doctor::ScannedImage* image,
                            const Arguments& arguments) {
  // Docker's daemon opens the devices, whoever asks.
  if (runnable.runner.kind() == engine::Kind::docker && !runnable.runner.is_rootless) {
    caller.uid = 0;
    caller.is_this_process = false;
  }
  std::set<std::string> baked;
  if (image != nullptr)
    for (const auto& [name, value] : image->variables())
      if (name.starts_with("HSA_") && caller.variables.emplace(name, value).second) baked.insert(name);
  const host::Sysroot root = sysroot_from(arguments);
  doctor::Subject subject(root, caller, host::place_of(root, caller), arguments.data());
  subject.baked = std::move(baked);
  subject.runner = runnable.runner;
  // A command to paste may be meant for a time when the engine is up.
  if (only_prints(arguments)) subject.runner->fault.clear();
  if (image != nullptr) subject.add_image(*image);
  return subject;
}

void print_command(const run::CommandLine& line, const doctor::Subject& subject, const Arguments& arguments) {
  run::Words secrets;
  for (const auto& [name, value] : line.secrets) util::add_once(secrets, name);
  if (!secrets.empty()) note("before you run it, export " + util::join_words(secrets, "and"));
  if (arguments.one("--format") != "json") return print_result(line.text() + "\n");
  Value environment = Value::Object();
  for (const auto& [name, value] : line.environment) environment.add(name, value);
  Value nodes = Value::Array();
  for (const host::Gpu* gpu : subject.host.visible()) nodes.push(gpu->node);
  print_result(util::to_json(Value::Object{{"schema", 1},
                                           {"argv", line.argv},
                                           {"environment", environment},
                                           {"secrets", secrets},
                                           {"nodes", nodes},
                                           {"scanned", subject.image.has_value()}}) +
               "\n");
}

// WSL has no GPU nodes to list.
bool has_no_gpu(const host::Host& host) { return host.visible().empty() && !host.wsl; }

int start_here(const run::Runnable& runnable, run::RunRequest run_request, const Arguments& arguments) {
  const run::GpuRequest gpu_request = gpu_request_of(arguments);
  const host::Caller caller = run::launching_caller(run_request.variables, note);
  if (!only_prints(arguments))
    require_startable(runnable);
  else if (!runnable.obstacle.empty())
    note(runnable.obstacle);
  // A host without a GPU is refused before gigabytes are pulled and read.
  if (const doctor::Subject bare = subject_for(runnable, caller, nullptr, arguments);
      has_no_gpu(bare.host) && !arguments.has("--force"))
    return accept(doctor::diagnose(bare, true), arguments) ? kExitNotDone : kExitFindings;

  check::Request request = scan_request(arguments, run_request);
  const Scan image = scan(runnable, request, arguments);
  doctor::Subject subject = subject_for(runnable, caller, image.get(), arguments);
  run::choose_gpus(gpu_request, subject, note);
  if (!accept(doctor::diagnose(subject, true), arguments)) return kExitFindings;
  if (has_no_gpu(subject.host)) note("no GPU is visible on this machine, so the container gets none");
  if (!run_request.site && subject.image && !subject.image->site.empty())
    note("the image was built for the site " + subject.image->site +
         "; pass --site or set GFXSTACK_SITE to give it that site's folders and variables");

  // Without a scan, only the engine can tell one image from another of the same name.
  if (subject.image) run_request.image_id = subject.image->id;
  if (!subject.image && !runnable.runner.is_apptainer() && runnable.runner.works())
    run_request.image_id = engine::ImageStore::of_engine(runnable.runner.name).find(runnable.name).value_or("");
  run::CommandLine line = run::command_line(run::make_plan(std::move(run_request), subject, note), runnable.runner);
  if (only_prints(arguments)) {
    print_command(line, subject, arguments);
    return kExitPassed;
  }
  line.environment.merge(line.secrets);
  util::replace_process({.argv = line.argv, .environment = line.environment});
}

int print_manifest(const run::Runnable& runnable, run::RunRequest run_request, const Arguments& arguments) {
  run::Deployment deployment;
  deployment.gpus = named_gpus(arguments);
  deployment.count = gpu_request_of(arguments).count.value_or(1);
  check::Request request = scan_request(arguments, run_request);
  std::string user = run_request.user;
  const Scan image = scan(runnable, request, arguments);
  if (image) deployment.image = image->config();
  if (const auto label = deployment.image.labels.find(std::string(gpu::kGpusLabel));
      deployment.gpus.empty() && label != deployment.image.labels.end())
    deployment.gpus = gpu::Table(arguments.data()).resolve({label->second});
  if (deployment.gpus.empty())
    throw util::Error("--as needs --gpu, unless the image is here and has the label gfxstack.gpus",
                      "name the GPUs of the machines that will run it");
  if (image) {
    if (!accept(doctor::unserved_among(deployment.gpus, *image, run_request.variables), arguments))
      return kExitFindings;
    if (user.empty()) user = image->user();
  }
  deployment.runs_as_root = run::is_root(user);
  if (run_request.site) util::append(run_request.binds, run_request.site->binds);
  deployment.secrets = run::add_portable_variables(run_request, catalogue::launch_settings(arguments.data()),
                                                   host::Caller::this_process());
  deployment.run_request = std::move(run_request);
  print_result(arguments.one("--as") == "compose" ? run::compose_file(deployment)
                                                  : run::kubernetes_objects(deployment));
  return kExitPassed;
}

int run_run_command(const Arguments& arguments) {
  run::RunRequest run_request = run_request_of(arguments);
  const run::Runnable runnable =
      run::find_runnable(run_request.image, arguments.has("--as") ? std::nullopt : arguments.one("--engine"));
  if (arguments.has("--as")) {
    const auto location = engine::Location::parse(runnable.name);
    run_request.image = location.transport == engine::Transport::registry ? location.name : runnable.name;
    return print_manifest(runnable, std::move(run_request), arguments);
  }
  run_request.image = runnable.name;
  run_request.has_terminal = isatty(STDIN_FILENO) == 1 && isatty(STDOUT_FILENO) == 1;
  return start_here(runnable, std::move(run_request), arguments);
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "Run an image on the GPUs it supports, with the right devices, groups and mounts",
          .options = run_options(),
          .examples =
              "  gfxstack run llm:latest -- python train.py\n"
              "  gfxstack run llama:latest -p 8080 --bind models:/models\n"
              "  gfxstack run llm:latest --print --pick 2 --min-free 20G\n"
              "  srun gfxstack run torch.sif --site lumi --per-task -- python train.py\n"
              "  gfxstack run llm:latest --print --as kubernetes --gpu mi300x --pick 8",
          .run = run_run_command,
          .takes_command = true,
          .foreign_options = foreign_run_options()};
}

}  // namespace gfxstack::cli
