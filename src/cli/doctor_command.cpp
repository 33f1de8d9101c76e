#include <fmt/core.h>

#include "base/util/lists.hpp"
#include "base/util/text.hpp"
#include "cli/check_options.hpp"
#include "cli/host_options.hpp"
#include "cli/report_output.hpp"
#include "commands/doctor/doctor.hpp"
#include "commands/doctor/rule.hpp"
#include "domain/report/table.hpp"

namespace gfxstack::cli {
namespace {

using util::Value;

std::optional<report::Support> verdict_on(const host::Gpu& gpu, const doctor::Subject& subject) {
  if (!subject.image) return std::nullopt;
  return subject.image->coverage_of(subject.image->judged_as(gpu.target, gpu.effective_target)).verdict;
}

// What the verdicts on an image rest on, where that is more than the image.
std::string premises_of(const doctor::Subject& subject) {
  if (!subject.image) return "";
  if (subject.host.gpus.empty())
    return "There is no GPU to check the image against. `gfxstack check --gpu` works without one.\n\n";
  std::vector<std::string> settings;
  for (const host::Gpu* gpu : subject.host.visible()) {
    const std::string& name = gpu->override_variable;
    if (!name.empty() && !subject.container && !subject.baked.contains(name))
      util::add_once(settings, name + "=" + subject.caller.variable(name).value_or(""));
  }
  if (settings.empty()) return "";
  return fmt::format("This is with {}. `gfxstack run` passes that on; Docker and Podman need --env.\n\n",
                     util::printable(util::join_words(settings, "and")));
}

Value to_value(const doctor::Subject& subject, const std::vector<report::Finding>& findings) {
  Value gpus = Value::Array();
  for (const host::Gpu& gpu : subject.host.gpus) {
    const auto verdict = verdict_on(gpu, subject);
    gpus.push(Value::Object{{"node", gpu.node},
                            {"target", util::or_null(gpu.target.processor)},
                            {"effective_target", util::or_null(gpu.effective_target.processor)},
                            {"render_minor", gpu.render_minor},
                            {"hip_index", gpu.hip_index},
                            {"verdict", verdict ? Value(report::name_of(*verdict)) : Value()}});
  }
  return Value::Object{{"schema", 1},
                       {"image", subject.image ? Value(subject.image->name) : Value()},
                       {"container", subject.container ? Value(subject.container->name) : Value()},
                       {"engine", subject.runner ? Value(subject.runner->name) : Value()},
                       {"runtime_starts", subject.host.runtime_starts()},
                       {"gpus", gpus},
                       {"findings", report::to_value(findings)}};
}

std::string doctor_text(const doctor::Subject& subject, const std::vector<report::Finding>& findings,
                        report::TextStyle style) {
  const host::Host& host = subject.host;
  std::vector<std::string> facts{subject.container ? "the container " + subject.container->name
                                                   : fmt::format("running as user id {}", subject.caller.uid)};
  if (!host.kernel_release.empty()) facts.push_back("Linux " + host.kernel_release);
  if (host.has_topology)
    facts.push_back(host.driver_version.empty() ? "the amdgpu driver that comes with Linux"
                                                : "AMD's amdgpu driver " + host.driver_version);
  if (subject.runner) facts.push_back((subject.runner->is_rootless ? "rootless " : "") + subject.runner->name);
  std::string text = util::printable(util::join(facts, ", ")) + "\n\n";

  std::vector<std::vector<report::Cell>> rows{{{"HIP", report::kBold}, {"GPU", report::kBold}}};
  if (subject.image) rows[0].push_back({"image", report::kBold});
  for (const host::Gpu& gpu : host.gpus) {
    rows.push_back({{gpu.hip_index ? std::to_string(*gpu.hip_index) : "-"},
                    {gpu.render_minor ? host::describe({&gpu}) : fmt::format("node {}", gpu.node)}});
    if (const auto verdict = verdict_on(gpu, subject)) {
      const std::string& taken_for = subject.image->judged_as(gpu.target, gpu.effective_target).processor;
      rows.back().push_back({fmt::format("{}{}", report::name_of(*verdict),
                                         taken_for == gpu.target.processor ? "" : ", as " + taken_for)});
    }
    if (!gpu.hip_index) rows.back().push_back({"hidden: " + host::why_hidden(gpu)});
  }
  if (!host.gpus.empty()) text += report::table_text(rows, style) + "\n";
  text += premises_of(subject);
  // The host's own findings are few, so all are shown.
  style.verbose = style.verbose || !subject.image || subject.image->findings.empty();
  return text + report::to_text(findings, style);
}

int run_doctor_command(const Arguments& arguments) {
  const std::optional<std::string> file = report_file(arguments, arguments.all("IMAGE"));
  doctor::DoctorRequest doctor_request{.root = sysroot_from(arguments), .data = arguments.data()};
  for (const auto& [name, value] : given_variables(arguments)) doctor_request.variables[name] = *value;
  const std::vector<std::string> engines =
      arguments.has("--engine") ? arguments.all("--engine") : std::vector<std::string>{"podman", "docker"};
  if (const auto name = arguments.one("--container")) {
    doctor_request.container = engine::inspect_container(*name, engines);
  } else if (doctor_request.root.is_live() || arguments.has("--engine")) {
    doctor_request.runner = engine::Runner::first_of(engines);
    if (!doctor_request.runner && arguments.has("--engine"))
      throw util::Error("the engine " + engines[0] + " is not installed");
  }

  check::Request request = request_of(arguments, {});
  request.artifacts = arguments.all("IMAGE");
  if (doctor_request.container) {
    if (request.artifacts.empty()) request.artifacts = {doctor_request.container->image};
    request.environment.insert(doctor_request.container->variables.begin(), doctor_request.container->variables.end());
    for (const engine::Container::Mount& mount : doctor_request.container->mounts)
      request.provided.push_back(mount.destination);
  }
  const std::unique_ptr<doctor::ScannedImage> image =
      request.artifacts.empty() ? nullptr : scan_with_progress(request, arguments);
  doctor_request.image = image.get();

  const doctor::Subject subject = doctor::examine(doctor_request);
  std::vector<report::Finding> findings = doctor::diagnose(subject);
  apply_ignore_options(arguments, findings);
  write_result(arguments.one("--format") == "json" ? util::to_json(to_value(subject, findings)) + "\n"
                                                   : doctor_text(subject, findings, text_style(arguments, file)),
               file);
  return report::fails(findings, failing_severity(arguments)) ? kExitFindings : kExitPassed;
}

}  // namespace

Command doctor_command() {
  std::vector<Option> options{
      {.name = "IMAGE", .help = "An image to check against this host's GPUs, in any form that `check` accepts"},
      {.name = "--container",
       .value_name = "NAME",
       .help = "Diagnose this existing container instead of the current environment"},
      {.name = "--engine",
       .value_name = "NAME",
       .help = "The container engine to diagnose (default: the first that works)",
       .choices = {"docker", "podman"}},
      report_file_option(),
      config_option(),
  };
  util::append(options, scan_options());
  util::append(options, finding_options({"text", "json"}));
  return {.name = "doctor",
          .summary = "Diagnose why this host, an image or a container cannot use the GPU",
          .options = std::move(options),
          .examples = "  gfxstack doctor\n  gfxstack doctor llm:latest\n  gfxstack doctor --container ollama",
          .run = run_doctor_command};
}

}  // namespace gfxstack::cli
